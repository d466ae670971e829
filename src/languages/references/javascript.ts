import {
  type Chain,
  emptyModule,
  extended,
  HERE,
  type Module,
  OWN_EXPORTS,
  UNKNOWN,
} from "../../core/references/module.js";
import { FUNCTION } from "../javascript-nodes.js";
import { childrenOf, descendants, field, lineOf, type Node } from "../syntax.js";
import { basesOf, readTopLevel } from "./javascript-exports.js";
import { CLASS, chainOf, declarationsOf, keyOf, parametersOf, patternNames } from "./javascript-names.js";
import { type Declaration, patternOf, Scope } from "./scope.js";

const LOOKS_UP = /^Reflect\.(get|has)$|\.(spyOn|stub|spy|method|replaceProperty)$/;
const LISTS_MEMBERS = /^(Object\.(keys|values|entries|getOwnPropertyNames)|Reflect\.ownKeys)$/;

export function readJavaScript(root: Node): Module {
  const module = emptyModule(new Map());
  readTopLevel(root, module);
  for (const statement of childrenOf(root)) visit(statement, new Scope(), module);
  return module;
}

function visit(node: Node, outer: Scope, module: Module): void {
  const locals = localsOf(node, outer);
  const scope = locals ? new Scope(outer, locals) : outer;
  for (const { name, kind } of locals ?? []) if (kind === "function" || kind === "class") module.nested.push(name);
  const use = (chain: Chain, lookup?: string, at = node): void => {
    module.uses.push({ chain, line: lineOf(at), lookup });
  };
  const useDeclared = (): void => {
    for (const { value, node: at } of declarationsOf(node)) if (value) use(value(scope), undefined, at);
  };

  let children = childrenOf(node);
  switch (node.type) {
    case "identifier":
      // <label> is an element of HTML, whatever else has that name.
      if (/^jsx_\w*element$/.test(node.parent?.type ?? "") && /^[a-z]/.test(node.text)) return;
      return use(chainOf(node, scope));
    case "type_identifier":
    case "shorthand_property_identifier":
      return use(chainOf(node, scope));
    case "member_expression":
    case "nested_type_identifier":
    case "nested_identifier":
      use(chainOf(node, scope));
      children = children.slice(0, 1);
      break;
    case "subscript_expression": {
      const key = patternOf(field(node, "index"));
      const holder = chainOf(field(node, "object"), scope);
      if (key.includes("*")) use(holder, key);
      else use(extended(holder, key));
      break;
    }
    case "import_statement":
      if (field(node, "source")) use({ from: patternOf(field(node, "source")), names: [] });
      return useDeclared();
    case "export_statement": {
      const source = field(node, "source");
      const from = source ? patternOf(source) : HERE;
      if (source) use({ from, names: [] });
      const items = children[0]?.type === "export_clause" ? childrenOf(children[0]) : null;
      for (const item of items ?? []) use({ from, names: [keyOf(field(item, "name"))] }, undefined, item);
      if (source || items) return;
      break;
    }
    case "variable_declarator":
      if (field(node, "name")?.type === "object_pattern") useDeclared();
      break;
    case "call_expression": {
      const callee = field(node, "function")?.text ?? "";
      const [first, second] = childrenOf(field(node, "arguments"));
      if (LOOKS_UP.test(callee) && second) use(chainOf(first, scope), patternOf(second));
      else if (LISTS_MEMBERS.test(callee)) use(chainOf(first, scope), "*");
      else if (callee === "eval") use({ from: HERE, names: [] }, patternOf(first).replace(/[^\w*].*/s, ""));
      else if (callee === "require" || callee === "import") use(chainOf(node, scope));
      break;
    }
    case "string":
      module.strings.push({ text: patternOf(node), line: lineOf(node) });
      return;
  }
  for (const child of children) visit(child, scope, module);
}

/** The names that a node binds for what is inside it, or null if it opens no scope. */
function localsOf(node: Node, outer: Scope): Declaration[] | null {
  const standIn = (name: string, chain: Chain): Declaration => ({ name, kind: "value", node, value: () => chain });
  const name = field(node, "name")?.text;
  if (CLASS.test(node.type) || node.type === "object") {
    const base = standIn("super", basesOf(node, outer)[0] ?? UNKNOWN);
    const own = node.type === "class" && name ? [standIn(name, holderOf(node, outer))] : [];
    const hasMethods = node.type !== "object" || childrenOf(node).some(({ type }) => type === "method_definition");
    return hasMethods ? [standIn("this", holderOf(node, outer)), base, ...own, ...parametersOf(node, outer)] : null;
  }
  if (FUNCTION.test(node.type)) {
    const hasOwnThis = node.type !== "arrow_function" && node.type !== "method_definition";
    const hoisted = descendants(node, "variable_declaration").filter((found) => functionOf(found)?.id === node.id);
    return [
      ...parametersOf(node, outer),
      ...hoisted.flatMap(declarationsOf),
      ...(hasOwnThis ? [standIn("this", UNKNOWN)] : []),
      ...(name && hasOwnThis && !node.type.endsWith("declaration") ? [standIn(name, UNKNOWN)] : []),
    ];
  }
  switch (node.type) {
    case "statement_block":
    case "switch_body":
    case "for_statement":
      return childrenOf(node).flatMap(declarationsOf);
    case "for_in_statement":
      return field(node, "kind") ? patternNames(field(node, "left")) : null;
    case "catch_clause":
      return patternNames(field(node, "parameter"));
    default:
      return field(node, "parameters") || field(node, "type_parameters") ? parametersOf(node, outer) : null;
  }
}

function functionOf({ parent }: Node): Node | null {
  return parent === null || FUNCTION.test(parent.type) ? parent : functionOf(parent);
}

/** What `this` is in the methods of a class or an object literal. */
function holderOf(node: Node, scope: Scope): Chain {
  const { parent } = node;
  if (node.type.endsWith("declaration")) return chainOf(field(node, "name"), scope);
  if (parent?.type === "export_statement") return extended(OWN_EXPORTS, "default");
  return chainOf(field(parent, parent?.type === "variable_declarator" ? "name" : "left"), scope);
}
