// What a JavaScript or TypeScript file defines at its top level, and under which names others can import it.

import { HERE, type Module, type ModuleDefinition, type NameChain } from "../../../core/references.js";
import { definitionOf, patternOf, Scope, type ScopedName } from "../../references/scope.js";
import { childrenOf, type SyntaxNode } from "../../syntax/node.js";
import { signatureOf } from "./calls.js";
import { chainOf, declarationsOf, keyOf, named, parametersOf, unwrapped } from "./names.js";

export function readTopLevel(root: SyntaxNode, module: Module): void {
  const top = new Scope();
  const define = (declaration: ScopedName): NameChain => {
    module.definitions.push(described(declaration, top));
    return { from: HERE, names: [declaration.name] };
  };
  /** What is exported with no name of its own is defined under the name of the export. */
  const publish = (name: string, value: SyntaxNode | undefined, at: SyntaxNode): void => {
    const declaration = named(name, at, value);
    const chain = chainOf(value, top);
    const isAlias = chain.from !== null && (declaration.kind === "value" || declaration.kind === "import");
    module.exports?.set(name, isAlias ? chain : define(declaration));
  };

  let unread = root.descendants("identifier", "property_identifier").filter(({ text }) => text === "exports").length;
  for (const statement of root.children) {
    const declared = declarationsOf(statement).map(define);
    if (statement.type === "export_statement") readExport(statement, declared, module, publish);
    const [assignment] = statement.type === "expression_statement" ? statement.children : [];
    if (assignment?.type !== "assignment_expression") continue;
    const target = /^(?:module\.)?exports(?:\.(\w+))?$/.exec(assignment.field("left")?.text ?? "");
    const value = unwrapped(assignment.field("right"));
    if (!target || !value) continue;
    unread--;
    if (target[1] !== undefined || value.type !== "object") publish(target[1] ?? "module.exports", value, assignment);
    else
      for (const entry of value.children) {
        const spread = entry.type === "spread_element" && chainOf(entry.children[0], top).from;
        if (spread) module.stars.push(spread);
        else publish(nameOfMember(entry), entry.field("value") ?? entry, entry);
        if (!spread && entry.type === "spread_element") unread++;
      }
  }
  module.isOpen ||= unread > 0 || /^(export\s*=|declare\s+module\b)/m.test(root.tree.text);
}

function readExport(
  statement: SyntaxNode,
  declared: readonly NameChain[],
  { exports, stars }: Module,
  publish: (name: string, value: SyntaxNode | undefined, at: SyntaxNode) => void,
): void {
  const source = statement.field("source");
  const from = source ? patternOf(source) : HERE;
  const isDefault = statement.tokens.some((child) => child?.type === "default");
  for (const chain of declared) exports?.set(isDefault ? "default" : (chain.names[0] ?? ""), chain);
  if (statement.field("value")) publish("default", statement.field("value"), statement);
  const [clause] = statement.children;
  if (clause?.type === "namespace_export") exports?.set(keyOf(clause.children[0]), { from, names: [] });
  else if (clause?.type === "export_clause")
    for (const item of clause.children)
      exports?.set(keyOf(item.field("alias") ?? item.field("name")), { from, names: [keyOf(item.field("name"))] });
  else if (source) stars.push(from);
}

function nameOfMember(node: SyntaxNode): string {
  return keyOf(node.field("name") ?? node.field("key") ?? node.field("property") ?? node);
}

export function basesOf(node: SyntaxNode, scope: Scope): NameChain[] {
  const [base] = childrenOf(node.children.find(({ type }) => type === "class_heritage"));
  return base && base.type !== "implements_clause" ? [chainOf(base.field("value") ?? base, scope)] : [];
}

function described(declaration: ScopedName, scope: Scope): ModuleDefinition {
  const { node, kind } = declaration;
  const definition = {
    ...definitionOf(declaration, scope),
    registered: [node.children[0], node.previousCode].some((near) => near?.type === "decorator"),
  };
  if (kind === "function" && !definition.registered) return { ...definition, signature: signatureOf(node) };
  if (kind !== "class" && kind !== "object") return definition;
  const entries = (node.field("body") ?? node).children;
  const spreads = entries.filter(({ type }) => type === "spread_element");
  const members = entries
    .filter(({ type }) => !/^(spread_element|decorator|class_static_block)$/.test(type))
    .flatMap((entry) =>
      node.type === "internal_module"
        ? declarationsOf(entry)
        : [named(nameOfMember(entry), entry, entry.field("value") ?? entry, entry.field("type"))],
    );
  const constructor = members.find(({ name }) => name === "constructor")?.node;
  return {
    ...definition,
    members: [
      ...members.map((member) => described(member, scope)),
      ...(constructor ? fieldsSetBy(constructor, scope) : []),
    ],
    bases: [...basesOf(node, scope), ...spreads.map((spread) => chainOf(spread.children[0], scope))],
  };
}

function fieldsSetBy(constructor: SyntaxNode, outer: Scope): ModuleDefinition[] {
  const parameters = parametersOf(constructor, outer);
  const scope = new Scope(outer, parameters);
  const properties = parameters.filter(({ node }) =>
    /^(public|private|protected|readonly)\b/.test(node.parent?.text ?? ""),
  );
  const assigned = constructor.descendants("assignment_expression").flatMap((node) => {
    const name = /^this\.(#?\w+)$/.exec(node.field("left")?.text ?? "")?.[1];
    return name ? [named(name, node, node.field("right"))] : [];
  });
  return [...properties, ...assigned].map((declaration) => described(declaration, scope));
}
