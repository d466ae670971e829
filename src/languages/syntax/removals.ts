// What a careless edit drops without meaning to.
import { nameOfFunction } from "./complexity.js";
import type { SyntaxNode } from "./node.js";

const LEAVES = /^(return|raise|throw|continue)_statement$/;
const WRAPS_DEFINITION = /^(decorated_definition|export_statement)$/;

/** Each `if` that has no `else`, and only leaves. */
export function guardsIn(root: SyntaxNode): SyntaxNode[] {
  return root.descendants("if_statement").filter((node) => {
    const [, only, ...others] = node.all("statement");
    return only?.is(LEAVES) && others.length === 0 && !node.field("alternative") && hasSiblings(node);
  });
}

/** Each function or method that is a definition of its own, with its decorators or its `export`. */
export function removableFunctionsIn(root: SyntaxNode): SyntaxNode[] {
  return root
    .all("function")
    .filter((node) => node.is(/_(definition|declaration)$/) && nameOfFunction(node))
    .map((node) => (node.parent?.is(WRAPS_DEFINITION) ? node.parent : node))
    .filter(hasSiblings);
}

/** The file's text without a node. Its lines stay, so that all else keeps its line number. */
export function textWithout({ tree: { text }, start, end }: SyntaxNode): string {
  return text.slice(0, start) + text.slice(start, end).replace(/[^\n]/g, "") + text.slice(end);
}

function hasSiblings({ parent, role }: SyntaxNode): boolean {
  return parent !== undefined && role === null && parent.children.length > 1;
}
