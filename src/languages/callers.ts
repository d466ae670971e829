import { CLASS } from "./javascript/references/names.js";
import { isRegistered } from "./python/references/module.js";
import { SyntaxNode } from "./syntax/node.js";
import { type Grammar } from "./syntax.js";

const STARTS_ITSELF = /^(main|init|constructor|toString|toJSON|valueOf|__\w+__)$/;

/**
 * Whether a function can be called with its name spelt nowhere: by the language, by a framework through a decorator or a
 * base class, or by code that sees it as part of an interface.
 */
export function hasUnseenCallers(node: SyntaxNode, name: string, grammar: Grammar): boolean {
  if (STARTS_ITSELF.test(name)) return true;

  const outer = node.ancestors;
  switch (grammar) {
    case "python":
      return (
        isRegistered(node) || outer.some((holder) => holder.type === "class_definition" && holder.field("superclasses"))
      );
    case "go":
      return /^[A-Z]/.test(name);
    case "rust":
      return (
        /^(visibility_modifier|attribute_item)$/.test(node.tokens[0]?.type ?? "") ||
        node.previousCode?.type === "attribute_item" ||
        outer.some((holder) => holder.type === "trait_item" || (holder.type === "impl_item" && holder.field("trait")))
      );
    case "java":
      return node.type !== "method_declaration" || !/^private\b/.test(node.text);
    default:
      return (
        [node.tokens[0], node.previousCode].some((near) => near?.type === "decorator") ||
        !/^(program|export_statement|variable_declarator|class_body|assignment_expression)$/.test(
          node.parent?.type ?? "",
        ) ||
        (node.parent?.type === "assignment_expression" && !/^(module\.)?exports\./.test(node.parent.text)) ||
        (node.parent?.type === "export_statement" && node.parent.tokens[1]?.type === "default") ||
        outer.some((holder) => holder.is(CLASS) && holder.tokens.some((part) => part?.type === "class_heritage"))
      );
  }
}
