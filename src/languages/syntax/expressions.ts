import { SyntaxNode } from "./node.js";

const CALL = /^(call|call_expression|new_expression)$/;

export function isCall(node: SyntaxNode): boolean {
  return node.is(CALL);
}

/** What a call calls, as written but without white space. */
export function calleeOf(call: SyntaxNode): string {
  return (call.field("function") ?? call.field("constructor"))?.text.replace(/\s+/g, "") ?? "";
}

export function argumentsOf(call: SyntaxNode): SyntaxNode[] {
  return call.field("arguments")?.children ?? [];
}

export function unwrapped(node: SyntaxNode): SyntaxNode {
  const [only] = node.children;
  return only && node.is(/^(parenthesized_expression|literal_element|as_expression)$/) ? unwrapped(only) : node;
}

export function operatorOf(node: SyntaxNode): string {
  node.tree.spend(node.tokens.length);
  return node.tokens
    .filter((token) => !token.isNamed)
    .map(({ type }) => type)
    .join(" ");
}
