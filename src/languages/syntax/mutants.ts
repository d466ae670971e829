import type { Mutant } from "../../core/mutation/mutant.js";
import { type Grammar } from "../syntax.js";
import { fromParent, SyntaxNode } from "./node.js";

interface Words {
  /** What each operator, constant or built-in becomes. */
  swaps: Readonly<Record<string, string>>;
  nothing: string;
  negated(condition: string): string;
  /** An expression that throws. */
  tripwire: string;
}

const SHARED = {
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

const PYTHON: Words = {
  swaps: {
    ...SHARED,
    "//": "*",
    and: "or",
    or: "and",
    in: "not in",
    "not in": "in",
    is: "is not",
    "is not": "is",
    True: "False",
    False: "True",
    any: "all",
    all: "any",
  },
  nothing: "None",
  negated: (condition) => `not (${condition})`,
  tripwire: '__import__("sys").exit("reached")',
};

const JAVASCRIPT: Words = {
  swaps: {
    ...SHARED,
    "===": "!==",
    "!==": "===",
    "&&": "||",
    "||": "&&",
    "++": "--",
    "--": "++",
    true: "false",
    false: "true",
    some: "every",
    every: "some",
    floor: "ceil",
    ceil: "floor",
  },
  nothing: "undefined",
  negated: (condition) => `!(${condition})`,
  tripwire: "null.reached",
};

const WORDS: Partial<Record<Grammar, Words>> = {
  python: PYTHON,
  javascript: JAVASCRIPT,
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
};
const OPERATIONS = [
  "binary_expression",
  "binary_operator",
  "boolean_operator",
  "comparison_operator",
  "augmented_assignment",
  "augmented_assignment_expression",
  "update_expression",
];
const BRANCHES = ["if_statement", "elif_clause", "ternary_expression"];
/** No test should have to notice a change to a type, to a log line or to an error's wording. */
const INERT =
  /^(type|type_annotation|literal_type|type_alias_declaration|interface_declaration|decorator|raise_statement|throw_statement|case_pattern)$/;
const LOGS = /^(console|_?log(ger|ging)?|warnings|self\.log(ger)?|this\.log(ger)?)\./i;

export function tripwireFor(grammar: Grammar | null): string | null {
  return (grammar && WORDS[grammar]?.tripwire) ?? null;
}

/** The mutants of some lines of a file, the most telling first. */
export function mutantsIn(root: SyntaxNode, grammar: Grammar, path: string, lines: ReadonlySet<number>): Mutant[] {
  const words = WORDS[grammar];
  if (!words) return [];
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
    node && Object.hasOwn(words.swaps, node.text) ? words.swaps[node.text] : undefined;

  for (const node of root.descendants(...OPERATIONS)) {
    for (const operator of node.tokens) if (operator && !operator.isNamed) add(operator, swapped(operator), node);
  }
  for (const node of root.descendants(...BRANCHES)) {
    const given = node.field("condition");
    const condition = given?.type === "parenthesized_expression" ? given.children[0] : given;
    if (condition && !/^(__name__\b|(typing\.)?TYPE_CHECKING)/.test(condition.text))
      add(condition, words.negated(condition.text));
  }
  for (const node of root.descendants("true", "false")) add(node, swapped(node));
  for (const node of root.descendants("integer", "float", "number")) {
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
    if (node.parent?.type === "expression_statement" && callee?.type !== "super") add(node, words.nothing);
  }
  for (const node of root.descendants("return_statement")) {
    const [value] = node.children;
    // A constant has a mutant of its own already.
    if (value && !/^(none|null|undefined|true|false|integer|float|number)$/.test(value.type)) add(value, words.nothing);
  }
  return mutants;
}

const isInert = fromParent<boolean>(
  (node, above) =>
    above === true ||
    node.is(INERT) ||
    (node.type === "expression_statement" && LOGS.test(node.text)) ||
    node.startsWith("__name__ =="),
);
