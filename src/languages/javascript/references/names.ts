// Which names JavaScript and TypeScript statements bind, and what their expressions stand for.

import { BUILT_IN, CALL, extended, HERE, type NameChain, OWN_EXPORTS, UNKNOWN } from "../../../core/references.js";
import { patternOf, type Scope, type ScopedName } from "../../references/scope.js";
import { childrenOf, type SyntaxNode } from "../../syntax/node.js";

export const CLASS = /^((abstract_)?class_declaration|class)$/;
const TRANSPARENT = /^(parenthesized|await|non_null|satisfies|as)_expression$/;
const LITERAL = /^(string|template_string|number|regex|array|array_type)$/;
const BUILT_IN_TYPE = /^(string|number|Array|ReadonlyArray|Map|Set|WeakMap|Date|RegExp|Promise|URL|URLSearchParams)$/;

/** An expression without the parentheses, casts and `Object.freeze` around it. */
export function unwrapped(node: SyntaxNode | undefined): SyntaxNode | undefined {
  if (node && TRANSPARENT.test(node.type)) return unwrapped(node.children[0]);
  const isFrozen = node?.type === "call_expression" && node.field("function")?.text === "Object.freeze";
  return isFrozen ? unwrapped(childrenOf(node.field("arguments"))[0]) : node;
}

export function chainOf(wrapped: SyntaxNode | undefined, scope: Scope): NameChain {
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
      const [holder, ...rest] = node.children;
      return node.text === "module.exports" ? OWN_EXPORTS : extended(chainOf(holder, scope), rest.at(-1)?.text ?? "");
    }
    case "subscript_expression": {
      const key = patternOf(node.field("index"));
      return key.includes("*") ? UNKNOWN : extended(chainOf(node.field("object"), scope), key);
    }
    case "new_expression":
      return annotated(node.field("constructor"), scope);
    case "call_expression": {
      const callee = node.field("function");
      const module = patternOf(childrenOf(node.field("arguments"))[0]);
      if (!/^(require|import|\w+\.(require|import)Actual)$/.test(callee?.text ?? ""))
        return extended(chainOf(callee, scope), CALL);
      return module === HERE ? UNKNOWN : { from: module, names: [] };
    }
    default:
      return LITERAL.test(node?.type ?? "") ? BUILT_IN : UNKNOWN;
  }
}

function annotated(type: SyntaxNode | undefined, scope: Scope): NameChain {
  if (type?.type === "type_annotation" || type?.type === "generic_type") return annotated(type.children[0], scope);
  if (type?.type === "union_type") {
    const [only, ...others] = type
      .walk((part) => part.type !== "union_type")
      .filter((part) => part.isNamed && part.type !== "union_type" && !/^(null|undefined)$/.test(part.text));
    return others.length === 0 ? annotated(only, scope) : UNKNOWN;
  }
  return BUILT_IN_TYPE.test(type?.text ?? "") ? BUILT_IN : chainOf(type, scope);
}

export function keyOf(node: SyntaxNode | undefined): string {
  return node?.type === "string" ? patternOf(node) : (node?.text ?? "");
}

/** A name that is given a value: a variable, a field, a property or an export. */
export function named(name: string, at: SyntaxNode, given: SyntaxNode | undefined, type?: SyntaxNode): ScopedName {
  const node = unwrapped(given);
  if (node && node.isA("function"))
    return { name, kind: "function", node, value: (scope) => annotated(node.field("return_type"), scope) };
  if (node && CLASS.test(node.type)) return { name, kind: "class", node };
  if (node?.type === "object") return { name, kind: "object", node };
  const kind = /^(await )?(require|import)\(/.test(given?.text ?? "") ? "import" : "value";
  return { name, kind, node: at, value: (scope) => (type ? annotated(type, scope) : chainOf(node, scope)) };
}

/** The names in a destructuring pattern, each standing for its part of `whole`. */
function destructured(
  node: SyntaxNode | undefined,
  whole: (scope: Scope) => NameChain,
  kind: ScopedName["kind"],
): ScopedName[] {
  const part = (key: string) => (scope: Scope) => extended(whole(scope), key);
  switch (node?.type) {
    case undefined:
      return [];
    case "identifier":
      return [{ name: node.text, kind, node, value: whole }];
    case "shorthand_property_identifier_pattern":
      return [{ name: node.text, kind, node, value: part(node.text) }];
    case "pair_pattern":
      return destructured(node.field("value"), part(keyOf(node.field("key"))), kind);
    case "assignment_pattern":
    case "object_assignment_pattern":
      return destructured(node.field("left"), whole, kind);
    case "object_pattern":
      return node.children.flatMap((child) => destructured(child, whole, kind));
    default:
      return node?.type.endsWith("pattern") ? node.children.flatMap(patternNames) : [];
  }
}

export function patternNames(node: SyntaxNode | undefined): ScopedName[] {
  return destructured(node, () => UNKNOWN, "value");
}

export function parametersOf(node: SyntaxNode, outer: Scope): ScopedName[] {
  const parameters = [node.field("parameter") ?? [], childrenOf(node.field("parameters"))].flat();
  const types = childrenOf(node.field("type_parameters")).map((type) =>
    named(type.field("name")?.text ?? "", type, undefined),
  );
  return types.concat(
    parameters.flatMap((parameter) =>
      destructured(parameter.field("pattern") ?? parameter, () => annotated(parameter.field("type"), outer), "value"),
    ),
  );
}

/** The names that one statement binds in its block. */
export function declarationsOf(node: SyntaxNode | undefined): ScopedName[] {
  const name = node?.field("name");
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
      return node.children.flatMap(declarationsOf);
    case "variable_declarator": {
      const declared = named(name?.text ?? "", node, node.field("value"), node.field("type"));
      if (name?.type === "identifier") return [declared];
      const isPlain = declared.kind === "value" || declared.kind === "import";
      return isPlain && declared.value ? destructured(name, declared.value, declared.kind) : patternNames(name);
    }
    case "import_statement":
      return importsOf(node);
    case "import_alias":
      return patternNames(node.children[0]);
    case "enum_declaration":
    case "internal_module":
      return [{ name: name?.text ?? "", kind: "object", node }];
    default:
      return node && name && /_(declaration|signature)$/.test(node.type) ? [named(name.text, node, node)] : [];
  }
}

function importsOf(statement: SyntaxNode): ScopedName[] {
  const [clause] = statement.children;
  const from = patternOf(statement.field("source") ?? clause?.field("source"));
  const imported = (local: SyntaxNode | undefined, ...names: string[]): ScopedName[] =>
    local ? [{ name: local.text, kind: "import", node: local, value: () => ({ from, names }) }] : [];
  if (clause?.type === "import_require_clause") return imported(clause.children[0]);
  return childrenOf(clause).flatMap((part) => {
    if (part.type === "identifier") return imported(part, "default");
    if (part.type === "namespace_import") return imported(part.children[0]);
    return part.children.flatMap((item) =>
      imported(item.field("alias") ?? item.field("name"), keyOf(item.field("name"))),
    );
  });
}
