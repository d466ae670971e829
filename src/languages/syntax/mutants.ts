import { fromParent, type SyntaxNode } from "./node.js";

export interface OffsetRange {
  start: number;
  end: number;
}

/** One small wrong edit of a file. */
export interface Mutant extends OffsetRange {
  path: string;
  line: number;
  replacement: string;
  /** The expression that holds the edit. A test that never evaluates it cannot notice. */
  site: OffsetRange;
}

export interface MutationRules {
  /** What each operator, constant or built-in becomes. */
  swaps: Readonly<Record<string, string>>;
  /** The types of node whose operators are swapped. */
  operations: readonly string[];
  nothing: string;
  negated(condition: string): string;
  /** An expression that throws. */
  tripwire: string;
  /** No test should have to notice a change in such a node, as in a type or an error's wording. */
  isInert(node: SyntaxNode): boolean;
}

export const COMMON_SWAPS = {
  "<": "<=",
  "<=": "<",
  ">": ">=",
  ">=": ">",
  "==": "!=",
  "!=": "==",
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
  "%": "*",
  "+=": "-=",
  "-=": "+=",
  "*=": "/=",
  "/=": "*=",
  min: "max",
  max: "min",
};

const LOGS = /^(console|_?log(ger|ging)?|warnings|self\.log(ger)?|this\.log(ger)?)\./i;

/** The mutants of some lines of a file, the most useful first. */
export function mutantsIn(root: SyntaxNode, rules: MutationRules, lines: ReadonlySet<number>): Mutant[] {
  const { path } = root.tree;
  const isLog = (node: SyntaxNode): boolean => node.type === "expression_statement" && LOGS.test(node.text);
  const isInert = fromParent<boolean>((node, above) => above === true || rules.isInert(node) || isLog(node));
  const mutants: Mutant[] = [];
  const add = (node: SyntaxNode | undefined, replacement: string | undefined, site = node): void => {
    if (!node || !site || replacement === undefined || !lines.has(node.line) || isInert(node)) return;
    mutants.push({
      path,
      line: node.line,
      start: node.start,
      end: node.end,
      replacement,
      site: { start: site.start, end: site.end },
    });
  };
  const swapped = (node: SyntaxNode | undefined): string | undefined =>
    node && Object.hasOwn(rules.swaps, node.text) ? rules.swaps[node.text] : undefined;

  for (const node of root.descendants(...rules.operations)) {
    for (const operator of node.tokens) if (!operator.isNamed) add(operator, swapped(operator), node);
  }
  for (const node of root.all("conditional")) {
    const given = node.field("condition");
    const condition = given?.type === "parenthesized_expression" ? given.children[0] : given;
    if (condition) add(condition, rules.negated(condition.text));
  }
  for (const node of root.descendants("true", "false")) add(node, swapped(node));
  for (const node of root.all("number")) {
    if (/^\d{1,15}(\.\d+)?$/.test(node.text) && node.role !== "key")
      add(
        node,
        node.text.replace(/^\d+/, (whole) => String(Number(whole) + 1)),
      );
  }
  for (const node of root.descendants("call", "call_expression")) {
    const callee = node.field("function");
    const name = callee?.field("property") ?? callee;
    add(name, swapped(name), node);
    if (node.parent?.type === "expression_statement" && callee?.type !== "super") add(node, rules.nothing);
  }
  for (const node of root.descendants("return_statement")) {
    const [value] = node.children;
    // A constant has a mutant of its own already.
    if (value && !/^(none|null|undefined|true|false|integer|float|number)$/.test(value.type)) add(value, rules.nothing);
  }
  return mutants;
}
