import { isRegistered } from "./references/python.js";
import { ancestors, field, type Grammar, type Node } from "./syntax.js";

const STARTS_ITSELF = /^(main|init|constructor|toString|toJSON|valueOf|__\w+__)$/;

/**
 * Whether a function can be called with its name spelt nowhere: by the language, by a framework through a decorator or a
 * base class, or by code that sees it as part of an interface.
 */
export function hasUnseenCallers(node: Node, name: string, grammar: Grammar): boolean {
  if (STARTS_ITSELF.test(name)) return true;
  const outer = ancestors(node);
  switch (grammar) {
    case "python":
      return isRegistered(node) || outer.some((holder) => field(holder, "superclasses") !== null);
    case "go":
      return /^[A-Z]/.test(name);
    case "rust":
      return (
        /^(visibility_modifier|attribute_item)$/.test(node.firstChild?.type ?? "") ||
        node.previousNamedSibling?.type === "attribute_item" ||
        outer.some((holder) => holder.type === "trait_item" || field(holder, "trait") !== null)
      );
    case "java":
      return node.type !== "method_declaration" || !/^private\b/.test(node.text);
    default:
      return (
        [node.firstChild, node.previousNamedSibling].some((near) => near?.type === "decorator") ||
        !/^(program|export_statement|variable_declarator|class_body|assignment_expression)$/.test(
          node.parent?.type ?? "",
        ) ||
        (node.parent?.type === "assignment_expression" && !/^(module\.)?exports\./.test(node.parent.text)) ||
        (node.parent?.type === "export_statement" && node.parent.child(1)?.type === "default") ||
        outer.some(
          (holder) => holder.type.includes("class") && holder.children.some((part) => part?.type === "class_heritage"),
        )
      );
  }
}
