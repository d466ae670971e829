import type { Statement } from "../core/coverage/lines.js";
import { childrenOf, descendants, field, lineOf, type Node } from "./syntax.js";

const STATEMENTS = [
  ..."expression return if for for_in while do switch try throw raise break continue assert with delete match".split(
    " ",
  ),
  ..."assignment inc dec go defer send select expression_switch type_switch enhanced_for".split(" "),
]
  .map((kind) => `${kind}_statement`)
  .concat(
    "lexical variable short_var let local_variable".split(" ").map((kind) => `${kind}_declaration`),
    "elif_clause",
  );
const BLOCKS = [
  "block",
  "statement_block",
  "switch_body",
  "switch_block",
  "class_body",
  "expression_case",
  "type_case",
];

/** The statements that a test could run: no imports, definitions, types or docstrings. */
export function statementsIn(root: Node): Statement[] {
  const bodies = descendants(root, "arrow_function").flatMap((arrow) => field(arrow, "body") ?? []);
  return [
    ...descendants(root, ...STATEMENTS).filter(runs),
    ...bodies.filter(({ type }) => type !== "statement_block"),
  ].map((node) => {
    const [block] = descendants(node, ...BLOCKS);
    // Python's block starts at its first statement, a line below the text that opens it.
    const end = block ? (openerOf(block) ?? block).endPosition.row : node.endPosition.row;
    return {
      line: lineOf(node),
      index: node.startIndex,
      lastLine: Math.max(lineOf(node), end + 1),
    };
  });
}

function openerOf({ previousSibling }: Node): Node | null {
  return previousSibling?.type.endsWith("comment") ? openerOf(previousSibling) : previousSibling;
}

function runs(node: Node): boolean {
  const isText = node.type === "expression_statement" && /^(string|ellipsis)$/.test(childrenOf(node)[0]?.type ?? "");
  return !isText && node.parent?.type !== "ambient_declaration";
}
