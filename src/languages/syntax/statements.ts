import type { RunnableStatement } from "../../core/coverage/lines.js";
import { typesOf } from "./grammar.js";
import type { SyntaxNode } from "./node.js";

/** The statements that a test could run, in the order of the text: no imports, definitions, types or docstrings. */
export function statementNodes(root: SyntaxNode): SyntaxNode[] {
  const bodies = root.descendants("arrow_function").flatMap((arrow) => arrow.field("body") ?? []);
  const nodes = [...root.all("statement").filter(runs), ...bodies.filter(({ type }) => type !== "statement_block")];
  return nodes.concat(root.tree.grammar.expressionStatements?.(root) ?? []).sort((a, b) => a.index - b.index);
}

export function statementsIn(root: SyntaxNode): RunnableStatement[] {
  return statementNodes(root).map((node) => ({ line: node.line, index: node.start, lastLine: lastOwnLine(node) }));
}

/** Where a statement ends, or the first block in it opens. */
export function lastOwnLine(node: SyntaxNode): number {
  const block = node.firstDescendant(...typesOf(node.tree.grammar, "block"));
  // Python's block starts at its first statement, a line below the text that opens it.
  const { endLine } = block ? (block.previousToken ?? block) : node;
  return Math.max(node.line, endLine);
}

function runs(node: SyntaxNode): boolean {
  const isText = node.type === "expression_statement" && /^(string|ellipsis)$/.test(node.children[0]?.type ?? "");
  return !isText && node.parent?.type !== "ambient_declaration";
}
