// What a JavaScript or TypeScript file defines at its top level, and under which names others can import it.
import { type Chain, type Definition, HERE, type Module } from "../../core/references/module.js";
import { childrenOf, descendants, field, type Node } from "../syntax.js";
import { chainOf, declarationsOf, keyOf, named, parametersOf, unwrapped } from "./javascript-names.js";
import { type Declaration, definitionOf, patternOf, Scope } from "./scope.js";

export function readTopLevel(root: Node, module: Module): void {
  const top = new Scope();
  const define = (declaration: Declaration): Chain => {
    module.definitions.push(described(declaration, top));
    return { from: HERE, names: [declaration.name] };
  };
  /** What is exported with no name of its own is defined under the name of the export. */
  const publish = (name: string, value: Node | null, at: Node): void => {
    const declaration = named(name, at, value);
    const chain = chainOf(value, top);
    const isAlias = chain.from !== null && (declaration.kind === "value" || declaration.kind === "import");
    module.exports?.set(name, isAlias ? chain : define(declaration));
  };

  for (const statement of childrenOf(root)) {
    const declared = declarationsOf(statement).map(define);
    if (statement.type === "export_statement") readExport(statement, declared, module, publish);
    const [assignment] = statement.type === "expression_statement" ? childrenOf(statement) : [];
    if (assignment?.type !== "assignment_expression") continue;
    const target = /^(?:module\.)?exports(?:\.(\w+))?$/.exec(field(assignment, "left")?.text ?? "");
    const value = unwrapped(field(assignment, "right"));
    if (!target || !value) continue;
    if (target[1] !== undefined || value.type !== "object") publish(target[1] ?? "module.exports", value, assignment);
    else
      for (const entry of childrenOf(value)) {
        const spread = entry.type === "spread_element" && chainOf(childrenOf(entry)[0], top).from;
        if (spread) module.stars.push(spread);
        else publish(nameOfMember(entry), field(entry, "value") ?? entry, entry);
      }
  }
}

function readExport(
  statement: Node,
  declared: readonly Chain[],
  { exports, stars }: Module,
  publish: (name: string, value: Node | null, at: Node) => void,
): void {
  const source = field(statement, "source");
  const from = source ? patternOf(source) : HERE;
  const isDefault = statement.children.some((child) => child?.type === "default");
  for (const chain of declared) exports?.set(isDefault ? "default" : (chain.names[0] ?? ""), chain);
  if (field(statement, "value")) publish("default", field(statement, "value"), statement);
  const [clause] = childrenOf(statement);
  if (clause?.type === "namespace_export") exports?.set(keyOf(childrenOf(clause)[0] ?? null), { from, names: [] });
  else if (clause?.type === "export_clause")
    for (const item of childrenOf(clause))
      exports?.set(keyOf(field(item, "alias") ?? field(item, "name")), { from, names: [keyOf(field(item, "name"))] });
  else if (source) stars.push(from);
}

function nameOfMember(node: Node): string {
  return keyOf(field(node, "name") ?? field(node, "key") ?? field(node, "property") ?? node);
}

export function basesOf(node: Node, scope: Scope): Chain[] {
  const [base] = childrenOf(childrenOf(node).find(({ type }) => type === "class_heritage"));
  return base && base.type !== "implements_clause" ? [chainOf(field(base, "value") ?? base, scope)] : [];
}

function described(declaration: Declaration, scope: Scope): Definition {
  const { node, kind } = declaration;
  const definition = {
    ...definitionOf(declaration, scope),
    registered: [childrenOf(node)[0], node.previousNamedSibling].some((near) => near?.type === "decorator"),
  };
  if (kind !== "class" && kind !== "object") return definition;
  const entries = childrenOf(field(node, "body") ?? node);
  const spreads = entries.filter(({ type }) => type === "spread_element");
  const members = entries
    .filter(({ type }) => !/^(spread_element|decorator|class_static_block)$/.test(type))
    .flatMap((entry) =>
      node.type === "internal_module"
        ? declarationsOf(entry)
        : [named(nameOfMember(entry), entry, field(entry, "value") ?? entry, field(entry, "type"))],
    );
  const constructor = members.find(({ name }) => name === "constructor")?.node;
  return {
    ...definition,
    members: [
      ...members.map((member) => described(member, scope)),
      ...(constructor ? fieldsSetBy(constructor, scope) : []),
    ],
    bases: [...basesOf(node, scope), ...spreads.map((spread) => chainOf(childrenOf(spread)[0], scope))],
  };
}

function fieldsSetBy(constructor: Node, outer: Scope): Definition[] {
  const parameters = parametersOf(constructor, outer);
  const scope = new Scope(outer, parameters);
  const properties = parameters.filter(({ node }) =>
    /^(public|private|protected|readonly)\b/.test(node.parent?.text ?? ""),
  );
  const assigned = descendants(constructor, "assignment_expression").flatMap((node) => {
    const name = /^this\.(#?\w+)$/.exec(field(node, "left")?.text ?? "")?.[1];
    return name ? [named(name, node, field(node, "right"))] : [];
  });
  return [...properties, ...assigned].map((declaration) => described(declaration, scope));
}
