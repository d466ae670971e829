import type { Statement } from "../../core/coverage/lines.js";
import { SyntaxNode } from "./node.js";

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
  "else_clause",
  "expression_case",
  "type_case",
];

/** The statements that a test could run: no imports, definitions, types or docstrings. */
export function statementsIn(root: SyntaxNode): Statement[] {
  const bodies = root.descendants("arrow_function").flatMap((arrow) => arrow.field("body") ?? []);
  return [
    ...root.descendants(...STATEMENTS).filter(runs),
    ...bodies.filter(({ type }) => type !== "statement_block"),
  ].map((node) => {
    const block = node.firstDescendant(...BLOCKS);
    // Python's block starts at its first statement, a line below the text that opens it.
    const { endLine } = block ? (openerOf(block) ?? block) : node;
    return {
      line: node.line,
      index: node.start,
      lastLine: Math.max(node.line, endLine),
    };
  });
}

function openerOf(block: SyntaxNode): SyntaxNode | undefined {
  let opener = block.previous;
  while (opener?.isComment) opener = opener.previous;
  return opener;
}

function runs(node: SyntaxNode): boolean {
  const isText = node.type === "expression_statement" && /^(string|ellipsis)$/.test(node.children[0]?.type ?? "");
  return !isText && node.parent?.type !== "ambient_declaration";
}
