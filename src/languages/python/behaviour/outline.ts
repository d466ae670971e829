import {
  MAIN_CODE,
  type Member,
  MODULE_CODE,
  type ModuleOutline,
  type OutlinedDefinition,
} from "../../../core/behaviour/outline.js";
import { define, merged, spanOf } from "../../behaviour/definitions.js";
import { isDocstring } from "../../syntax/literals.js";
import { childrenOf, enclosing, type SyntaxNode } from "../../syntax/node.js";
import { parse } from "../../syntax/parse.js";
import { grammar } from "../grammar.js";
import { importsOf } from "../references/names.js";
import { classDefinitions, decoratorsOf, undecorated } from "./classes.js";
import { parametersOf } from "./signature.js";

const functionAround = enclosing(/^function_definition$/);
const EMPTY = /^(\[\]|\{\}|[\w.]+\(\w*\))$/;

export async function outline(path: string, text: string): Promise<ModuleOutline> {
  const root = await parse(grammar, path, text);
  return {
    path,
    definitions: merged(root.children.flatMap((node) => definitionsOf(node, path.endsWith("__init__.py")))),
    statements: root
      .descendants("block")
      .filter(functionAround)
      .flatMap(childrenOf)
      .filter((node) => !isDocstring(node) && !/^(global|nonlocal|pass)_statement$/.test(node.type))
      .map(spanOf)
      .sort(([a], [b]) => a - b),
  };
}

function definitionsOf(whole: SyntaxNode, isPackage: boolean): OutlinedDefinition[] {
  const node = undecorated(whole);
  const name = node.field("name")?.text ?? "";
  switch (node.type) {
    case "function_definition":
      return [
        define(whole, {
          name,
          kind: "function",
          isPublic: !name.startsWith("_"),
          parameters: parametersOf(node, false),
          returns: node.field("return_type")?.text ?? null,
          members: returnedFunction(node),
          decorators: decoratorsOf(whole),
        }),
      ];
    case "class_definition":
      return classDefinitions(whole, name);
    case "import_statement":
    case "import_from_statement":
      return importDefinitions(node, isPackage);
    case "future_import_statement":
    case "pass_statement":
      return [];
    case "type_alias_statement":
      return [
        define(node, { name: node.children[0]?.text ?? "", kind: "type", alias: node.children[1]?.text ?? null }),
      ];
    case "if_statement":
    case "try_statement":
      return conditionalDefinitions(node, isPackage);
    default:
      return isDocstring(node) ? [] : [assigned(node) ?? define(node, { name: MODULE_CODE, kind: "value" })];
  }
}

function conditionalDefinitions(node: SyntaxNode, isPackage: boolean): OutlinedDefinition[] {
  const condition = node.field("condition");
  if (condition?.text.includes("__main__")) return [define(node, { name: MAIN_CODE, kind: "value" })];
  const blocks = node.children.flatMap((child) => [child, ...child.children].filter(({ type }) => type === "block"));
  const inner = blocks.flatMap(childrenOf).flatMap((child) => definitionsOf(child, isPackage));
  return inner.map((definition) => ({ ...definition, fingerprint: (condition?.text ?? "") + definition.fingerprint }));
}

function assigned(statement: SyntaxNode): OutlinedDefinition | null {
  const assignment = statement.children[0];
  const [left, right] = [assignment?.field("left"), assignment?.field("right")];
  if (!assignment?.type.endsWith("assignment") || left?.type !== "identifier") return null;
  const name = left.text;
  const alias = right?.text.replace(/^(?:\w+\.)?NewType\([^,]*,([^]*)\)$/, "$1").trim() ?? null;
  if (/^__\w+__$/.test(name) || /^(\w+\.)?TypeVar\(/.test(alias ?? ""))
    return define(statement, { name, kind: "type" });
  const known = { name, isPublic: !name.startsWith("_") };
  return right?.type === "lambda"
    ? define(statement, { ...known, kind: "function", parameters: parametersOf(right, false) })
    : define(statement, { ...known, kind: "value", alias, isState: !/[A-Z]/.test(name) || EMPTY.test(alias ?? "") });
}

function importDefinitions(statement: SyntaxNode, isPublic: boolean): OutlinedDefinition[] {
  if (statement.firstDescendant("wildcard_import")) return [define(statement, { name: MODULE_CODE, kind: "import" })];
  return importsOf(statement).map(({ local, needs, node }) =>
    define(node, { name: local, kind: "import", isPublic, fingerprint: [needs.from, ...needs.names].join(" ") }),
  );
}

function returnedFunction(node: SyntaxNode): Member[] {
  const body = childrenOf(node.field("body"));
  const result = body.at(-1)?.type === "return_statement" ? body.at(-1)?.children[0] : null;
  const inner =
    result?.type === "lambda"
      ? result
      : body
          .map(undecorated)
          .find((child) => child.type === "function_definition" && child.field("name")?.text === result?.text);
  return inner
    ? [{ name: "", access: "call", parameters: parametersOf(inner, false), returns: null, fingerprint: "" }]
    : [];
}
