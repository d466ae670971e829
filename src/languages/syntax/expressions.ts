import type { SyntaxNode } from "./node.js";

/** What a call calls, as written but without white space. */
export function calleeOf(call: SyntaxNode): string {
  const callee = call.field("function") ?? call.field("constructor");
  // Java has no node for it.
  const text = callee?.text ?? call.text.slice(0, (call.field("arguments")?.start ?? call.start) - call.start);
  return text.replace(/\s+/g, "");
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

/** Whether a copy would serve as well: the value is used on the spot, and neither written to nor kept. */
export function isOnlyRead(node: SyntaxNode): boolean {
  const { parent } = node;
  if (
    !parent ||
    parent.is(
      /^(assignment|assignment_expression|default_parameter|assignment_pattern|keyword_argument|pair|return_statement|dotted_name)$/,
    )
  )
    return false;
  if (parent.type === "variable_declarator") return parent.field("name")?.type === "object_pattern";
  const isWritten =
    (parent.role === "left" && parent.parent?.is(/assignment/) === true) ||
    parent.parent?.tokens[0]?.is(/^del(ete)?$/) === true;
  return (
    !isWritten &&
    !/^(pop|update|setdefault|clear)$/.test((parent.field("attribute") ?? parent.field("property"))?.text ?? "")
  );
}
