// Which names Python statements bind, and what its expressions stand for.
import { BUILT_IN, CALL, type Chain, extended, HERE, UNKNOWN } from "../../core/references/module.js";
import { childrenOf, field, type Node } from "../syntax.js";
import { type Declaration, patternOf, type Scope } from "./scope.js";

export const OPENS_SCOPE = /^(function_definition|class_definition|lambda|\w+_comprehension|generator_expression)$/;
const LITERAL = /^(string|concatenated_string|integer|float|list|dictionary|set|tuple|\w+_comprehension)$/;
const BUILT_IN_TYPE = /^(str|bytes|int|float|list|dict|set|frozenset|tuple|List|Dict|Set|Tuple|open|sorted)$/;

export function chainOf(node: Node | null | undefined, scope: Scope): Chain {
  switch (node?.type) {
    case "identifier":
      return scope.chainOf(node.text);
    case "attribute":
      return extended(chainOf(field(node, "object"), scope), field(node, "attribute")?.text ?? "");
    case "parenthesized_expression":
    case "await":
      return chainOf(childrenOf(node)[0], scope);
    case "subscript":
      return node.text === "sys.modules[__name__]" ? { from: HERE, names: [] } : UNKNOWN;
    case "call": {
      const callee = field(node, "function");
      const module = patternOf(childrenOf(field(node, "arguments"))[0]);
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
function annotated(type: Node | null, scope: Scope): Chain {
  const text = (type?.text ?? "").replace(/["']|\s*\|\s*None|None\s*\|\s*/g, "").replace(/^Optional\[(.*)\]$/, "$1");
  const [first, ...rest] = /^([\w.]+)(\[.*\])?$/s.exec(text)?.[1]?.split(".") ?? [];
  if (first === undefined || /\b(Any|object|type|Type|Union|Self|ModuleType)\b/.test(text.replace(/\[.*/s, "")))
    return UNKNOWN;
  return BUILT_IN_TYPE.test(first) ? BUILT_IN : extended(scope.chainOf(first), ...rest);
}

export function valueOfAssignment(node: Node, scope: Scope): Chain {
  return field(node, "type") ? annotated(field(node, "type"), scope) : chainOf(field(node, "right"), scope);
}

/** Each name of an import statement, with what must exist for the statement to succeed. */
export function importsOf(node: Node): { local: string; chain: Chain; needs: Chain; node: Node }[] {
  const module = field(node, "module_name")?.text;
  return node.childrenForFieldName("name").flatMap((item) => {
    if (!item) return [];
    const name = (field(item, "name") ?? item).text;
    const needs: Chain = module === undefined ? { from: name, names: [] } : { from: module, names: [name] };
    const local = field(item, "alias")?.text ?? name.split(".")[0] ?? name;
    const chain = module === undefined && !field(item, "alias") ? { from: local, names: [] } : needs;
    return [{ local, chain, needs, node: item }];
  });
}

function targetsOf(node: Node | null | undefined): Declaration[] {
  if (node?.type === "identifier") return [{ name: node.text, kind: "value", node }];
  return /pattern|^(tuple|list)$/.test(node?.type ?? "") ? childrenOf(node).flatMap(targetsOf) : [];
}

/** What the statements below a node bind in the scope that they run in. */
export function declarationsIn(node: Node | null): Declaration[] {
  return childrenOf(node).flatMap(declarationsOf);
}

function declarationsOf(node: Node): Declaration[] {
  const name = field(node, "name")?.text ?? "";
  switch (node.type) {
    case "function_definition":
      return [{ name, kind: "function", node, value: (scope) => annotated(field(node, "return_type"), scope) }];
    case "class_definition":
      return [{ name, kind: "class", node }];
    case "import_statement":
    case "import_from_statement":
      return importsOf(node).map(({ local, chain }) => ({ name: local, kind: "import", node, value: () => chain }));
    case "assignment": {
      const left = field(node, "left");
      const value = left?.type === "identifier" ? (scope: Scope): Chain => valueOfAssignment(node, scope) : undefined;
      return [...targetsOf(left).map((target) => ({ ...target, value })), ...declarationsIn(node)];
    }
    case "for_statement":
    case "for_in_clause":
      return [...targetsOf(field(node, "left")), ...declarationsIn(node)];
    case "as_pattern_target":
      return targetsOf(node);
    case "named_expression":
      return targetsOf(field(node, "name"));
    case "type_alias_statement":
      return [{ name: /\w+/.exec(field(node, "left")?.text ?? "")?.[0] ?? "", kind: "value", node }];
    default:
      return OPENS_SCOPE.test(node.type) ? [] : declarationsIn(node);
  }
}

/** `outer` is the scope that annotations are read in; `receiver` is the class, for a method. */
export function parametersOf(node: Node, outer: Scope, receiver: Chain | null): Declaration[] {
  return childrenOf(field(node, "parameters")).flatMap((parameter, index) =>
    targetsOf(field(parameter, "name") ?? childrenOf(parameter)[0] ?? parameter).map((target) => ({
      ...target,
      value: () => (index === 0 && receiver ? receiver : annotated(field(parameter, "type"), outer)),
    })),
  );
}
