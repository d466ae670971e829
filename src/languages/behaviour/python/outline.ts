import { type Definition, MAIN_CODE, type Member, MODULE_CODE, type Outline } from "../../../core/behaviour/outline.js";
import { ancestors, childrenOf, descendants, field, type Node, withSyntax } from "../../syntax.js";
import { define, isDocstring, merged, spanOf } from "../tokens.js";
import { classDefinitions, decoratorsOf, undecorated } from "./classes.js";
import { parametersOf } from "./signature.js";

const EMPTY = /^(\[\]|\{\}|[\w.]+\(\w*\))$/;

export function outline(path: string, text: string): Promise<Outline> {
  return withSyntax("python", text, (root) => ({
    path,
    definitions: merged(childrenOf(root).flatMap((node) => definitionsOf(node, path.endsWith("__init__.py")))),
    statements: descendants(root, "block")
      .filter((block) => ancestors(block).some(({ type }) => type === "function_definition"))
      .flatMap(childrenOf)
      .filter((node) => !isDocstring(node) && !/^(global|nonlocal|pass)_statement$/.test(node.type))
      .map(spanOf)
      .sort(([a], [b]) => a - b),
  }));
}

function definitionsOf(whole: Node, isPackage: boolean): Definition[] {
  const node = undecorated(whole);
  const name = field(node, "name")?.text ?? "";
  switch (node.type) {
    case "function_definition":
      return [
        define(whole, {
          name,
          kind: "function",
          isPublic: !name.startsWith("_"),
          parameters: parametersOf(node, false),
          returns: field(node, "return_type")?.text ?? null,
          members: returnedFunction(node),
          decorators: decoratorsOf(whole),
        }),
      ];
    case "class_definition":
      return classDefinitions(whole, name);
    case "import_statement":
    case "import_from_statement":
      return importsOf(node, isPackage);
    case "future_import_statement":
    case "pass_statement":
      return [];
    case "type_alias_statement":
      return [
        define(node, { name: childrenOf(node)[0]?.text ?? "", kind: "type", alias: childrenOf(node)[1]?.text ?? null }),
      ];
    case "if_statement":
    case "try_statement":
      return conditionalDefinitions(node, isPackage);
    default:
      return isDocstring(node) ? [] : [assigned(node) ?? define(node, { name: MODULE_CODE, kind: "value" })];
  }
}

function conditionalDefinitions(node: Node, isPackage: boolean): Definition[] {
  const condition = field(node, "condition");
  if (condition?.text.includes("__main__")) return [define(node, { name: MAIN_CODE, kind: "value" })];
  const blocks = childrenOf(node).flatMap((child) =>
    [child, ...childrenOf(child)].filter(({ type }) => type === "block"),
  );
  const inner = blocks.flatMap(childrenOf).flatMap((child) => definitionsOf(child, isPackage));
  return inner.map((definition) => ({ ...definition, fingerprint: (condition?.text ?? "") + definition.fingerprint }));
}

function assigned(statement: Node): Definition | null {
  const assignment = statement.firstNamedChild;
  const [left, right] = [field(assignment, "left"), field(assignment, "right")];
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

function importsOf(node: Node, isPackage: boolean): Definition[] {
  const from = field(node, "module_name")?.text ?? "";
  if (childrenOf(node).some(({ type }) => type === "wildcard_import"))
    return [define(node, { name: MODULE_CODE, kind: "import" })];
  return node.childrenForFieldName("name").flatMap((imported) => {
    if (!imported) return [];
    const original = (field(imported, "name") ?? imported).text;
    const name = field(imported, "alias")?.text ?? original.replace(/\..*/, "");
    return define(imported, { name, kind: "import", isPublic: isPackage, fingerprint: `${from} ${original}` });
  });
}

function returnedFunction(node: Node): Member[] {
  const body = childrenOf(field(node, "body"));
  const result = body.at(-1)?.type === "return_statement" ? body.at(-1)?.firstNamedChild : null;
  const inner =
    result?.type === "lambda"
      ? result
      : body
          .map(undecorated)
          .find((child) => child.type === "function_definition" && field(child, "name")?.text === result?.text);
  return inner
    ? [{ name: "", access: "call", parameters: parametersOf(inner, false), returns: null, fingerprint: "" }]
    : [];
}
