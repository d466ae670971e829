// Which names Python statements bind, and what its expressions stand for.

import { BUILT_IN, CALL, extended, HERE, type NameChain, UNKNOWN } from "../../../core/references.js";
import { patternOf, type Scope, type ScopedName } from "../../references/scope.js";
import { childrenOf, type SyntaxNode } from "../../syntax/node.js";

export const OPENS_SCOPE = /^(function_definition|class_definition|lambda|\w+_comprehension|generator_expression)$/;
const BINDS_ALONE = /^(as_pattern_target|type_alias_statement)$/;
const LITERAL = /^(string|concatenated_string|integer|float|list|dictionary|set|tuple|\w+_comprehension)$/;
const BUILT_IN_TYPE = /^(str|bytes|int|float|list|dict|set|frozenset|tuple|List|Dict|Set|Tuple|open|sorted)$/;

export function chainOf(node: SyntaxNode | undefined, scope: Scope): NameChain {
  switch (node?.type) {
    case "identifier":
      return scope.chainOf(node.text);
    case "attribute":
      return extended(chainOf(node.field("object"), scope), node.field("attribute")?.text ?? "");
    case "parenthesized_expression":
    case "await":
      return chainOf(node.children[0], scope);
    case "subscript":
      return node.text === "sys.modules[__name__]" ? { from: HERE, names: [] } : UNKNOWN;
    case "call": {
      const callee = node.field("function");
      const module = patternOf(childrenOf(node.field("arguments"))[0]);
      if (/\b(import_module|importorskip)$/.test(callee?.text ?? ""))
        return module === HERE ? UNKNOWN : { from: module, names: [] };
      if (callee?.text === "super") return scope.chainOf("super()");
      return BUILT_IN_TYPE.test(callee?.text ?? "") ? BUILT_IN : extended(chainOf(callee, scope), CALL);
    }
    default:
      return LITERAL.test(node?.type ?? "") ? BUILT_IN : UNKNOWN;
  }
}

/** The class that an annotation names, through quotes, `Optional` and `| None`. */
function annotated(type: SyntaxNode | undefined, scope: Scope): NameChain {
  const text = (type?.text ?? "")
    .replace(/["'\s]/g, "")
    .replace(/\|None|None\|/g, "")
    .replace(/^Optional\[(.*)\]$/, "$1");
  const [first, ...rest] = /^([\w.]+)(\[.*\])?$/s.exec(text)?.[1]?.split(".") ?? [];
  if (first === undefined || /\b(Any|object|type|Type|Union|Self|ModuleType)\b/.test(text.replace(/\[.*/s, "")))
    return UNKNOWN;
  return BUILT_IN_TYPE.test(first) ? BUILT_IN : extended(scope.chainOf(first), ...rest);
}

export function valueOfAssignment(node: SyntaxNode, scope: Scope): NameChain {
  return node.field("type") ? annotated(node.field("type"), scope) : chainOf(node.field("right"), scope);
}

/** Each name of an import statement, with what must exist for the statement to succeed. */
export function importsOf(
  statement: SyntaxNode,
): { local: string; chain: NameChain; needs: NameChain; node: SyntaxNode }[] {
  const module = statement.field("module_name")?.text;
  return statement.fields("name").map((node) => {
    const name = (node.field("name") ?? node).text;
    const needs: NameChain = module === undefined ? { from: name, names: [] } : { from: module, names: [name] };
    const local = node.field("alias")?.text ?? name.split(".")[0] ?? name;
    const chain = module === undefined && !node.field("alias") ? { from: local, names: [] } : needs;
    return { local, chain, needs, node };
  });
}

function targetsOf(node: SyntaxNode | undefined): ScopedName[] {
  if (node?.type === "identifier") return [{ name: node.text, kind: "value", node }];
  return /pattern|^(tuple|list|list_splat|parenthesized_expression)$/.test(node?.type ?? "")
    ? childrenOf(node).flatMap(targetsOf)
    : [];
}

/** What the statements below a node bind in the scope that they run in. */
export function declarationsIn(node: SyntaxNode | undefined): ScopedName[] {
  const isLast = (inner: SyntaxNode): boolean => inner !== node && (inner.is(OPENS_SCOPE) || inner.is(BINDS_ALONE));
  return node?.walk(isLast).slice(1).flatMap(declarationsOf) ?? [];
}

function declarationsOf(node: SyntaxNode): ScopedName[] {
  const name = node.field("name")?.text ?? "";
  switch (node.type) {
    case "function_definition":
      return [{ name, kind: "function", node, value: (scope) => annotated(node.field("return_type"), scope) }];
    case "class_definition":
      return [{ name, kind: "class", node }];
    case "import_statement":
    case "import_from_statement":
      return importsOf(node).map(({ local, chain }) => ({ name: local, kind: "import", node, value: () => chain }));
    case "assignment": {
      const left = node.field("left");
      const value =
        left?.type === "identifier" ? (scope: Scope): NameChain => valueOfAssignment(node, scope) : undefined;
      return targetsOf(left).map((target) => ({ ...target, value }));
    }
    case "for_statement":
    case "for_in_clause":
      return targetsOf(node.field("left"));
    case "as_pattern_target":
      return targetsOf(node);
    case "named_expression":
      return targetsOf(node.field("name"));
    // `:=` in a comprehension binds in the scope around it.
    case "list_comprehension":
    case "set_comprehension":
    case "dictionary_comprehension":
    case "generator_expression":
      return node.descendants("named_expression").flatMap(declarationsOf);
    case "case_pattern":
    case "keyword_pattern":
    case "union_pattern":
      return node.children.flatMap(({ type, children }) =>
        type === "dotted_name" && children.length === 1 ? targetsOf(children[0]) : [],
      );
    case "splat_pattern":
    case "as_pattern":
      return targetsOf(node.children.at(-1));
    case "type_alias_statement":
      return [{ name: /\w+/.exec(node.field("left")?.text ?? "")?.[0] ?? "", kind: "value", node }];
    default:
      return [];
  }
}

export function typeParametersOf(node: SyntaxNode): ScopedName[] {
  return childrenOf(node.field("type_parameters")).flatMap((type) => targetsOf(type.firstDescendant("identifier")));
}

/** `outer` is the scope that annotations are read in; `receiver` is the class, for a method. */
export function parametersOf(node: SyntaxNode, outer: Scope, receiver: NameChain | null): ScopedName[] {
  return childrenOf(node.field("parameters")).flatMap((parameter, index) =>
    targetsOf(parameter.field("name") ?? parameter.children[0] ?? parameter).map((target) => ({
      ...target,
      value: () => (index === 0 && receiver ? receiver : annotated(parameter.field("type"), outer)),
    })),
  );
}
