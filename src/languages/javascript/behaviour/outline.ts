import {
  MAIN_CODE,
  MODULE_CODE,
  type ModuleOutline,
  type OutlinedDefinition,
} from "../../../core/behaviour/outline.js";
import { define, merged, spanOf } from "../../behaviour/definitions.js";
import { childrenOf, enclosing, type SyntaxNode } from "../../syntax/node.js";
import { parse } from "../../syntax/parse.js";
import { grammar } from "../grammar.js";
import { classDefinitions, hasKeyword } from "./classes.js";
import { bare, returnedFunction, signatureOf, typeText } from "./signature.js";

/** A top-level name and the node that gives it its value. */
export interface Binding {
  name: string;
  node: SyntaxNode;
  isExported: boolean;
}

export async function outline(path: string, text: string): Promise<ModuleOutline> {
  const root = await parse(grammar, path, text);
  const bindings = bindingsIn(root);
  const exported = new Set(
    bindings.flatMap(({ name, node, isExported }) => (isExported ? [name, localNameOf(node)] : [])),
  );
  const isPublic = ({ name }: OutlinedDefinition): boolean =>
    exported.has(name) || (exported.has(name.replace(/\..*/, "")) && !name.includes("._"));
  const definitions = bindings
    .flatMap(definitionsOf)
    .map((definition) => ({ ...definition, isPublic: isPublic(definition) }));
  return { path, definitions: merged(definitions), statements: statementsIn(root).map(spanOf) };
}

const functionAround = enclosing("function");

const localNameOf = (node: SyntaxNode): string =>
  node.type === "export_specifier"
    ? (node.field("name")?.text ?? "")
    : node.type.endsWith("identifier")
      ? node.text
      : "";

/** What runs inside functions: each statement, and each arrow function's lone expression. */
export function statementsIn(root: SyntaxNode): SyntaxNode[] {
  const holders = ["statement_block", "switch_case", "switch_default", "if_statement", "else_clause", "arrow_function"];
  const loops = ["for_statement", "for_in_statement", "while_statement", "do_statement"];
  return root
    .descendants(...holders, ...loops)
    .filter((holder) => holder.isA("function") || functionAround(holder))
    .flatMap((holder) =>
      holder.isA("function")
        ? [holder.field("body") ?? holder]
        : holder.children
            .filter(
              ({ type }) => /_statement$|^(lexical|variable)_declaration$/.test(type) && type !== "empty_statement",
            )
            .filter((child) => !loops.includes(holder.type) || child === holder.field("body")),
    )
    .filter(
      (node) => node.type !== "statement_block" && !node.startsWith('"use strict') && !node.startsWith("'use strict"),
    )
    .sort((a, b) => a.start - b.start);
}

export function bindingsIn(root: SyntaxNode): Binding[] {
  return root.children.flatMap((statement) => bindingsOf(statement, false));
}

function bindingsOf(node: SyntaxNode, isExported: boolean): Binding[] {
  const loose = [{ name: MODULE_CODE, node, isExported: false }];
  switch (node.type) {
    case "export_statement": {
      const [declaration, value] = [node.field("declaration"), bare(node.field("value"))];
      if (declaration) return bindingsOf(declaration, true);
      if (value) return exportedValue(value);
      const specifiers = node.descendants("export_specifier");
      if (specifiers.length === 0) return hasKeyword(node, "*") ? [{ name: node.text, node, isExported: true }] : [];
      return specifiers.map((one) => ({
        name: (one.field("alias") ?? one.field("name") ?? one).text,
        node: one,
        isExported: true,
      }));
    }
    case "import_statement": {
      const names = node.descendants("identifier").filter((name) => (name.parent?.field("alias") ?? name) === name);
      return names.length === 0 ? loose : names.map((name) => ({ name: name.text, node: name, isExported: false }));
    }
    case "lexical_declaration":
    case "variable_declaration":
      return node.children.flatMap((declarator) => {
        const pattern = declarator.field("name") ?? declarator;
        const value = bare(declarator.field("value")) ?? declarator;
        if (pattern.type === "identifier") return withProperties({ name: pattern.text, node: value, isExported });
        const names = pattern.descendants("identifier", "shorthand_property_identifier_pattern");
        return names.map(({ text }) => ({ name: text, node: declarator, isExported }));
      });
    case "expression_statement":
      return /^["']/.test(node.text) ? [] : (assignedBy(node.children[0]) ?? loose);
    case "if_statement":
      return /require\.main|import\.meta|process\.argv/.test(node.field("condition")?.text ?? "")
        ? [{ name: MAIN_CODE, node, isExported: false }]
        : loose;
    case "function_signature":
    case "ambient_declaration":
    case "hash_bang_line":
    case "empty_statement":
      return [];
    default: {
      const name = node.type.endsWith("_declaration") ? node.field("name")?.text : undefined;
      return name === undefined ? loose : [{ name, node, isExported }];
    }
  }
}

/** `module.exports = …`, `exports.name = …` and `thing.name = function`. */
function assignedBy(expression: SyntaxNode | undefined): Binding[] | null {
  const [target = "", value] = [expression?.field("left")?.text, bare(expression?.field("right"))];
  if (expression?.type !== "assignment_expression" || !value) return null;
  if (target === "module.exports")
    return value.type === "object" ? propertiesOf(value, "", true) : exportedValue(value);
  const [, name] = /^(?:module\.)?exports\.([\w$]+)$/.exec(target) ?? [];
  if (name) return [{ name, node: value, isExported: true }];
  const [, owner] = /^([\w$]+)\.prototype\./.exec(target) ?? [];
  if (owner) return [{ name: owner, node: expression, isExported: false }];
  return /^[\w$]+\.[\w$]+$/.test(target) && value.isA("function")
    ? [{ name: target, node: value, isExported: false }]
    : null;
}

function exportedValue(node: SyntaxNode): Binding[] {
  return withProperties({ name: node.type === "identifier" ? node.text : "default", node, isExported: true });
}

function withProperties(binding: Binding): Binding[] {
  const properties = binding.node.type === "object" ? propertiesOf(binding.node, `${binding.name}.`, false) : [];
  return [binding, ...properties.filter(({ node }) => node.isA("function"))];
}

function propertiesOf(object: SyntaxNode, prefix: string, isExported: boolean): Binding[] {
  return object.children.map((property) => {
    const key = (property.field("key") ?? property.field("name") ?? property).text;
    return {
      name: /^[\w$]+$/.test(key) ? prefix + key : MODULE_CODE,
      node: bare(property.field("value")) ?? property,
      isExported,
    };
  });
}

function definitionsOf({ name, node, isExported }: Binding): OutlinedDefinition[] {
  if (node.isA("function"))
    return [define(node, { name, kind: "function", ...signatureOf(node), members: returnedFunction(node) })];
  if (/^(abstract_)?class(_declaration)?$/.test(node.type)) return classDefinitions(node, name);
  if (node.type === "type_alias_declaration")
    return [define(node, { name, kind: "type", alias: typeText(node.field("value")) })];
  if (node.type === "interface_declaration") {
    const bases = childrenOf(node.children.find(({ type }) => type === "extends_type_clause")).map(({ text }) => text);
    return [define(node, { name, kind: "type", alias: [...bases, typeText(node.field("body"))].join(" & ") })];
  }
  if (node.type === "enum_declaration")
    return [
      define(node, {
        name,
        kind: "value",
        choices: childrenOf(node.field("body")).map((one) => (one.field("name") ?? one).text),
      }),
    ];
  const from = sourceOf(node);
  if (from !== null)
    return [
      define(node, {
        name,
        kind: "import",
        fingerprint: `${from} ${node.parent?.type === "import_specifier" ? node.parent.text : name}`,
        uses: new Set([name, localNameOf(node), node.parent?.field("name")?.text ?? ""]),
      }),
    ];
  // To export a name adds nothing to what it means.
  if (isExported && localNameOf(node) === name) return [];
  const isVariable = /^(let|var)\b/.test(
    (node.type === "variable_declarator" ? node : node.parent)?.parent?.text ?? "",
  );
  return [
    define(node, { name, kind: "value", isState: isVariable || /^(\[\]|\{\}|new \w+(<.*>)?\(\))$/.test(node.text) }),
  ];
}

/** The module that a binding is taken from, or null if it is this module's own. */
function sourceOf(node: SyntaxNode): string | null {
  const statement = [node, ...node.ancestors].find(
    ({ type }) => type === "import_statement" || type === "export_statement",
  );
  const required = /^require\((["'].*["'])\)$/.exec((node.field("value") ?? node).text)?.[1];
  const from = node.type === "import_statement" ? undefined : (statement?.field("source")?.text ?? required);
  return from?.slice(1, -1) ?? null;
}
