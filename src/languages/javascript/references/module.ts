import {
  emptyModule,
  extended,
  HERE,
  type Module,
  type NameChain,
  OWN_EXPORTS,
  UNKNOWN,
} from "../../../core/references.js";
import { patternOf, Scope, type ScopedName } from "../../references/scope.js";
import { childrenOf, enclosing, type SyntaxNode, visitAll } from "../../syntax/node.js";
import { contextOf } from "./calls.js";
import { basesOf, readTopLevel } from "./exports.js";
import { CLASS, chainOf, declarationsOf, keyOf, parametersOf, patternNames } from "./names.js";

const LOOKS_UP = /^Reflect\.(get|has)$|\.(spyOn|stub|spy|method|replaceProperty)$/;
const ROUTE = /\.(get|post|put|patch|delete|all)$/;
const LISTS_MEMBERS = /^(Object\.(keys|values|entries|getOwnPropertyNames)|Reflect\.ownKeys)$/;

export function readJavaScript(root: SyntaxNode): Module {
  const module = emptyModule(new Map());
  readTopLevel(root, module);
  visitAll(within(root.children, new Scope()), ([node, scope]) => visit(node, scope, module));
  return module;
}

type Visit = [node: SyntaxNode, scope: Scope];
const within = (nodes: readonly SyntaxNode[], scope: Scope): Visit[] => nodes.map((node) => [node, scope]);

/** Notes what a node uses, and gives the nodes below it that are still to be visited. */
function visit(node: SyntaxNode, outer: Scope, module: Module): Visit[] {
  const locals = localsOf(node, outer);
  const scope = locals?.length ? new Scope(outer, locals) : outer;
  for (const { name, kind } of locals ?? []) if (kind === "function" || kind === "class") module.nested.push(name);
  const use = (chain: NameChain, lookup?: string, at = node): void => {
    module.uses.push({ chain, line: at.line, lookup, ...contextOf(node, chain) });
  };
  const useDeclared = (): void => {
    for (const { value, node: at } of declarationsOf(node)) if (value) use(value(scope), undefined, at);
  };

  let children = node.children;
  switch (node.type) {
    case "identifier":
      // <label> is an element of HTML, whatever else has that name.
      if (/^jsx_\w*element$/.test(node.parent?.type ?? "") && /^[a-z]/.test(node.text)) return [];
      use(chainOf(node, scope));
      break;
    case "type_identifier":
    case "shorthand_property_identifier":
      use(chainOf(node, scope));
      break;
    case "member_expression":
    case "nested_type_identifier":
    case "nested_identifier":
      use(chainOf(node, scope));
      children = children.slice(0, 1);
      break;
    case "subscript_expression": {
      const key = patternOf(node.field("index"));
      const holder = chainOf(node.field("object"), scope);
      if (key.includes("*")) use(holder, key);
      else use(extended(holder, key));
      break;
    }
    case "import_statement":
      if (node.field("source")) use({ from: patternOf(node.field("source")), names: [] });
      useDeclared();
      return [];
    case "export_statement": {
      const source = node.field("source");
      const from = source ? patternOf(source) : HERE;
      if (source) use({ from, names: [] });
      const items = children[0]?.type === "export_clause" ? children[0].children : null;
      for (const item of items ?? []) use({ from, names: [keyOf(item.field("name"))] }, undefined, item);
      if (source || items) return [];
      break;
    }
    case "variable_declarator":
      if (node.field("name")?.type === "object_pattern") useDeclared();
      break;
    case "call_expression": {
      const callee = node.field("function")?.text ?? "";
      const [first, second] = childrenOf(node.field("arguments"));
      const verb = second && ROUTE.exec(callee.slice(-10))?.[1];
      if (verb && patternOf(first).startsWith("/") && node.field("arguments")?.children.at(-1)?.isA("function"))
        module.routes.push(`${verb} ${patternOf(first)}`);
      if (LOOKS_UP.test(callee) && second) use(chainOf(first, scope), patternOf(second));
      else if (LISTS_MEMBERS.test(callee)) use(chainOf(first, scope), "*");
      else if (callee === "eval") use({ from: HERE, names: [] }, patternOf(first).replace(/[^\w*].*/s, ""));
      else if (callee === "require" || callee === "import") use(chainOf(node, scope));
      break;
    }
    case "string":
      module.strings.push({ text: patternOf(node), line: node.line });
      return [];
  }
  return within(children, scope);
}

/** The names that a node binds for what is inside it, or null if it opens no scope. */
function localsOf(node: SyntaxNode, outer: Scope): ScopedName[] | null {
  const standIn = (name: string, chain: NameChain): ScopedName => ({ name, kind: "value", node, value: () => chain });
  const name = node.field("name")?.text;
  if (CLASS.test(node.type) || node.type === "object") {
    const base = standIn("super", basesOf(node, outer)[0] ?? UNKNOWN);
    const own = node.type === "class" && name ? [standIn(name, holderOf(node, outer))] : [];
    const hasMethods = node.type !== "object" || node.children.some(({ type }) => type === "method_definition");
    return hasMethods ? [standIn("this", holderOf(node, outer)), base, ...own, ...parametersOf(node, outer)] : null;
  }
  if (node.isA("function")) {
    const hasOwnThis = node.type !== "arrow_function" && node.type !== "method_definition";
    const hoisted = node.descendants("variable_declaration").filter((found) => functionOf(found) === node);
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
      return node.children.flatMap(declarationsOf);
    case "for_in_statement":
      return node.field("kind") ? patternNames(node.field("left")) : null;
    case "catch_clause":
      return patternNames(node.field("parameter"));
    default:
      return node.field("parameters") || node.field("type_parameters") ? parametersOf(node, outer) : null;
  }
}

const functionOf = enclosing("function");

/** What `this` is in the methods of a class or an object literal. */
function holderOf(node: SyntaxNode, scope: Scope): NameChain {
  const { parent } = node;
  if (node.type.endsWith("declaration")) return chainOf(node.field("name"), scope);
  if (parent?.type === "export_statement") return extended(OWN_EXPORTS, "default");
  return chainOf(parent?.field(parent?.type === "variable_declarator" ? "name" : "left"), scope);
}
