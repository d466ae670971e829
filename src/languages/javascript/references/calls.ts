// What a JavaScript or TypeScript function accepts, and how a name is used where it stands.

import type { Call, NameChain, Signature, Use } from "../../../core/references.js";
import { childrenOf, enclosing, fromParent, type SyntaxNode } from "../../syntax/node.js";

const functionOf = enclosing("function");
const typeOf = enclosing(/^(type_(annotation|arguments|alias_declaration|query)|(interface|ambient)_declaration)$/);
const isTypeof = (node: SyntaxNode): boolean => node.type === "unary_expression" && node.startsWith("typeof");
const isGuarded = fromParent<boolean>(
  (node, above) =>
    above ||
    isTypeof(node) ||
    (node.type === "try_statement" &&
      node.field("handler")?.field("parameter") === undefined &&
      !!node.field("handler")),
);

export function contextOf(node: SyntaxNode, chain: NameChain): Partial<Use> {
  const isLocal = node.type.endsWith("identifier") && node.text !== chain.names.at(-1);
  return {
    role: roleOf(node) ?? (isLocal ? "local" : undefined),
    isGuarded: isGuarded(node),
    isInFunction: functionOf(node) !== undefined,
    call:
      !isLocal && /^(function|constructor)$/.test(node.role ?? "")
        ? callOf(node.parent?.field("arguments"))
        : undefined,
  };
}

function roleOf(node: SyntaxNode): Use["role"] {
  const { type, role, parent } = node;
  if (type === "import_statement" || (type === "export_statement" && node.field("source"))) return "import";
  if (role === "left" && parent?.type === "assignment_expression") return "write";
  if (type === "export_statement" || isExported(node) || (role === "name" && !parent?.is(/^(jsx_|generic_type)/)))
    return "declaration";
  return type.endsWith("type_identifier") || typeOf(node) ? "type" : undefined;
}

/** As in `module.exports = { name }` and `exports.name = name`. */
function isExported(node: SyntaxNode): boolean {
  const assignment = node.type === "shorthand_property_identifier" ? node.parent?.parent : node.parent;
  if (assignment?.type !== "assignment_expression") return false;
  return assignment.startsWith("module.exports") || assignment.startsWith("exports.");
}

function callOf(list: SyntaxNode | undefined): Call | undefined {
  if (list?.type !== "arguments" || list.children.some(({ type }) => type === "spread_element")) return undefined;
  return { positions: list.children.length, keywords: [] };
}

export function signatureOf(node: SyntaxNode): Signature | undefined {
  const isAccessor = node.tokens.some(({ type }) => type === "get" || type === "set");
  if (isAccessor || !node.field("parameters")) return undefined;
  const all = childrenOf(node.field("parameters")).filter((parameter) => parameter.field("pattern")?.type !== "this");
  const listed = all.filter((parameter) => !parameter.startsWith("..."));
  return {
    parameters: listed.map((parameter) => ({
      name: (parameter.field("pattern") ?? parameter.field("left") ?? parameter).text,
      isRequired: !parameter.is(/^(optional_parameter|assignment_pattern)$/) && !parameter.field("value"),
      passedBy: "position",
    })),
    takesMorePositions: listed.length < all.length || /\barguments\b/.test(node.text),
    takesMoreKeywords: false,
  };
}
