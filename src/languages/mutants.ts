import type { Mutant } from "../core/mutation/mutant.js";
import { ancestors, childrenOf, descendants, field, type Grammar, lineOf, type Node } from "./syntax.js";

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
export function mutantsIn(root: Node, grammar: Grammar, path: string, lines: ReadonlySet<number>): Mutant[] {
  const words = WORDS[grammar];
  if (!words) return [];
  const mutants: Mutant[] = [];
  const add = (node: Node | null | undefined, replacement: string | undefined, site = node): void => {
    if (!node || !site || replacement === undefined || !lines.has(lineOf(node)) || isInert(node)) return;
    mutants.push({
      path,
      line: lineOf(node),
      start: node.startIndex,
      end: node.endIndex,
      replacement,
      site: { start: site.startIndex, end: site.endIndex },
    });
  };
  const swapped = (node: Node | null | undefined): string | undefined =>
    node && Object.hasOwn(words.swaps, node.text) ? words.swaps[node.text] : undefined;

  for (const node of descendants(root, ...OPERATIONS)) {
    for (const operator of node.children) if (operator && !operator.isNamed) add(operator, swapped(operator), node);
  }
  for (const node of descendants(root, ...BRANCHES)) {
    const given = field(node, "condition");
    const condition = given?.type === "parenthesized_expression" ? childrenOf(given)[0] : given;
    if (condition && !/^(__name__\b|(typing\.)?TYPE_CHECKING)/.test(condition.text))
      add(condition, words.negated(condition.text));
  }
  for (const node of descendants(root, "true", "false")) add(node, swapped(node));
  for (const node of descendants(root, "integer", "float", "number")) {
    if (/^\d{1,15}(\.\d+)?$/.test(node.text) && node.id !== field(node.parent, "key")?.id)
      add(
        node,
        node.text.replace(/^\d+/, (whole) => String(Number(whole) + 1)),
      );
  }
  for (const node of descendants(root, "call", "call_expression")) {
    const callee = field(node, "function");
    const name = field(callee, "property") ?? callee;
    add(name, swapped(name), node);
    if (node.parent?.type === "expression_statement" && callee?.type !== "super") add(node, words.nothing);
  }
  for (const node of descendants(root, "return_statement")) {
    const [value] = childrenOf(node);
    // A constant has a mutant of its own already.
    if (value && !/^(none|null|undefined|true|false|integer|float|number)$/.test(value.type)) add(value, words.nothing);
  }
  return mutants;
}

function isInert(node: Node): boolean {
  return [node, ...ancestors(node)].some(
    (outer) =>
      INERT.test(outer.type) ||
      (outer.type === "expression_statement" && LOGS.test(outer.text)) ||
      outer.text.startsWith("__name__ =="),
  );
}
