// Which names JavaScript and TypeScript statements bind, and what their expressions stand for.
import { BUILT_IN, CALL, type Chain, extended, HERE, OWN_EXPORTS, UNKNOWN } from "../../core/references/module.js";
import { FUNCTION } from "../javascript-nodes.js";
import { childrenOf, field, type Node } from "../syntax.js";
import { type Declaration, patternOf, type Scope } from "./scope.js";

export const CLASS = /^((abstract_)?class_declaration|class)$/;
const TRANSPARENT = /^(parenthesized|await|non_null|satisfies|as)_expression$/;
const LITERAL = /^(string|template_string|number|regex|array|array_type)$/;
const BUILT_IN_TYPE = /^(string|number|Array|ReadonlyArray|Map|Set|WeakMap|Date|RegExp|Promise|URL|URLSearchParams)$/;

/** An expression without the parentheses, casts and `Object.freeze` around it. */
export function unwrapped(node: Node | null | undefined): Node | null {
  if (node && TRANSPARENT.test(node.type)) return unwrapped(childrenOf(node)[0]);
  const isFrozen = node?.type === "call_expression" && field(node, "function")?.text === "Object.freeze";
  return isFrozen ? unwrapped(childrenOf(field(node, "arguments"))[0]) : (node ?? null);
}

export function chainOf(wrapped: Node | null | undefined, scope: Scope): Chain {
  const node = unwrapped(wrapped);
  switch (node?.type) {
    case "identifier":
    case "type_identifier":
    case "shorthand_property_identifier":
      return node.text === "exports" ? OWN_EXPORTS : scope.chainOf(node.text);
    case "this":
    case "super":
      return scope.chainOf(node.text);
    case "member_expression":
    case "nested_type_identifier":
    case "nested_identifier": {
      const [holder, ...rest] = childrenOf(node);
      return node.text === "module.exports" ? OWN_EXPORTS : extended(chainOf(holder, scope), rest.at(-1)?.text ?? "");
    }
    case "subscript_expression": {
      const key = patternOf(field(node, "index"));
      return key.includes("*") ? UNKNOWN : extended(chainOf(field(node, "object"), scope), key);
    }
    case "new_expression":
      return annotated(field(node, "constructor"), scope);
    case "call_expression": {
      const callee = field(node, "function");
      const module = patternOf(childrenOf(field(node, "arguments"))[0]);
      if (!/^(require|import|\w+\.(require|import)Actual)$/.test(callee?.text ?? ""))
        return extended(chainOf(callee, scope), CALL);
      return module === HERE ? UNKNOWN : { from: module, names: [] };
    }
    default:
      return LITERAL.test(node?.type ?? "") ? BUILT_IN : UNKNOWN;
  }
}

function annotated(type: Node | null | undefined, scope: Scope): Chain {
  if (type?.type === "type_annotation" || type?.type === "generic_type") return annotated(childrenOf(type)[0], scope);
  if (type?.type === "union_type") {
    const [only, ...others] = childrenOf(type).filter(({ text }) => text !== "null" && text !== "undefined");
    return others.length === 0 ? annotated(only, scope) : UNKNOWN;
  }
  return BUILT_IN_TYPE.test(type?.text ?? "") ? BUILT_IN : chainOf(type, scope);
}

export function keyOf(node: Node | null): string {
  return node?.type === "string" ? patternOf(node) : (node?.text ?? "");
}

/** A name that is given a value: a variable, a field, a property or an export. */
export function named(name: string, at: Node, given: Node | null, type: Node | null = null): Declaration {
  const node = unwrapped(given);
  if (node && FUNCTION.test(node.type))
    return { name, kind: "function", node, value: (scope) => annotated(field(node, "return_type"), scope) };
  if (node && CLASS.test(node.type)) return { name, kind: "class", node };
  if (node?.type === "object") return { name, kind: "object", node };
  const kind = /^(await )?(require|import)\(/.test(given?.text ?? "") ? "import" : "value";
  return { name, kind, node: at, value: (scope) => (type ? annotated(type, scope) : chainOf(node, scope)) };
}

/** The names in a destructuring pattern, each standing for its part of `whole`. */
function destructured(
  node: Node | null | undefined,
  whole: (scope: Scope) => Chain,
  kind: Declaration["kind"],
): Declaration[] {
  const part = (key: string) => (scope: Scope) => extended(whole(scope), key);
  switch (node?.type) {
    case undefined:
      return [];
    case "identifier":
      return [{ name: node.text, kind, node, value: whole }];
    case "shorthand_property_identifier_pattern":
      return [{ name: node.text, kind, node, value: part(node.text) }];
    case "pair_pattern":
      return destructured(field(node, "value"), part(keyOf(field(node, "key"))), kind);
    case "assignment_pattern":
    case "object_assignment_pattern":
      return destructured(field(node, "left"), whole, kind);
    case "object_pattern":
      return childrenOf(node).flatMap((child) => destructured(child, whole, kind));
    default:
      return node?.type.endsWith("pattern") ? childrenOf(node).flatMap(patternNames) : [];
  }
}

export function patternNames(node: Node | null): Declaration[] {
  return destructured(node, () => UNKNOWN, "value");
}

export function parametersOf(node: Node, outer: Scope): Declaration[] {
  const parameters = [field(node, "parameter") ?? [], childrenOf(field(node, "parameters"))].flat();
  const types = childrenOf(field(node, "type_parameters")).map((type) =>
    named(field(type, "name")?.text ?? "", type, null),
  );
  return types.concat(
    parameters.flatMap((parameter) =>
      destructured(field(parameter, "pattern") ?? parameter, () => annotated(field(parameter, "type"), outer), "value"),
    ),
  );
}

/** The names that one statement binds in its block. */
export function declarationsOf(node: Node | null): Declaration[] {
  const name = field(node, "name");
  switch (node?.type) {
    case undefined:
      return [];
    case "export_statement":
    case "ambient_declaration":
    case "expression_statement":
    case "lexical_declaration":
    case "variable_declaration":
    case "switch_case":
    case "switch_default":
      return childrenOf(node).flatMap(declarationsOf);
    case "variable_declarator": {
      const declared = named(name?.text ?? "", node, field(node, "value"), field(node, "type"));
      if (name?.type === "identifier") return [declared];
      const isPlain = declared.kind === "value" || declared.kind === "import";
      return isPlain && declared.value ? destructured(name, declared.value, declared.kind) : patternNames(name);
    }
    case "import_statement":
      return importsOf(node);
    case "enum_declaration":
    case "internal_module":
      return [{ name: name?.text ?? "", kind: "object", node }];
    default:
      return node && name && /_(declaration|signature)$/.test(node.type) ? [named(name.text, node, node)] : [];
  }
}

function importsOf(statement: Node): Declaration[] {
  const [clause] = childrenOf(statement);
  const from = patternOf(field(statement, "source") ?? field(clause, "source"));
  const imported = (local: Node | null | undefined, ...names: string[]): Declaration[] =>
    local ? [{ name: local.text, kind: "import", node: local, value: () => ({ from, names }) }] : [];
  if (clause?.type === "import_require_clause") return imported(childrenOf(clause)[0]);
  return childrenOf(clause).flatMap((part) => {
    if (part.type === "identifier") return imported(part, "default");
    if (part.type === "namespace_import") return imported(childrenOf(part)[0]);
    return childrenOf(part).flatMap((item) =>
      imported(field(item, "alias") ?? field(item, "name"), keyOf(field(item, "name"))),
    );
  });
}
