import type { Definition, Member } from "../../../core/behaviour/outline.js";
import { childrenOf, descendants, field, type Node } from "../../syntax.js";
import { define, fingerprintOf, kindOfStart } from "../tokens.js";
import { bare, isFunction, signatureOf } from "./signature.js";

export interface Method {
  name: string;
  whole: Node;
  code: Node;
}

const nameOf = (member: Node): string =>
  (field(member, "name") ?? field(member, "property") ?? field(member, "pattern"))?.text ?? "";
export const hasKeyword = (node: Node, word: string): boolean => node.children.some((child) => child?.type === word);

function isHidden(member: Node): boolean {
  const access = childrenOf(member).find(({ type }) => type === "accessibility_modifier")?.text ?? "public";
  return access !== "public" || /^[#_]/.test(nameOf(member));
}

/** The methods of a class, and its fields that hold a function. */
export function methodsOf(node: Node): Method[] {
  return childrenOf(field(node, "body")).flatMap((whole) => {
    const code = [whole, bare(field(whole, "value"))].find(isFunction);
    return code ? [{ name: nameOf(whole), whole, code }] : [];
  });
}

/** The class, and each of its public static methods as a function of its own. */
export function classDefinitions(node: Node, name: string): Definition[] {
  const methods = methodsOf(node);
  const maker = methods.find((method) => method.name === "constructor");
  const open = methods.filter((method) => method !== maker && !isHidden(method.whole));
  const isStatic = ({ whole }: Method): boolean => hasKeyword(whole, "static");
  const heritage = childrenOf(node).find(({ type }) => type === "class_heritage");
  const itself = define(node, {
    name,
    kind: "class",
    bases: /\bextends\s+([\w$]+)/.exec(heritage?.text ?? "")?.slice(1) ?? [],
    parameters: maker ? signatureOf(maker.code).parameters : null,
    members: open.filter((method) => !isStatic(method)).map(asMember),
    fields: fieldsOf(node, maker),
  });
  const statics = open
    .filter((method) => isStatic(method) && !hasKeyword(method.whole, "get") && !hasKeyword(method.whole, "set"))
    .map((method) =>
      define(method.whole, { name: `${name}.${method.name}`, kind: "function", ...signatureOf(method.code) }),
    );
  return [itself, ...statics.map((method) => ({ ...method, uses: new Set([...method.uses, name]) }))];
}

function asMember({ name, whole, code }: Method): Member {
  const access = hasKeyword(whole, "get") ? "get" : hasKeyword(whole, "set") ? "set" : "call";
  return { name, access, fingerprint: fingerprintOf(whole), ...signatureOf(code) };
}

function fieldsOf(node: Node, maker: Method | undefined): Map<string, string | null> {
  const assigned = descendants(node, "assignment_expression").flatMap((assignment): [string, string][] => {
    const [, name] = /^this\.([\w$]+)$/.exec(field(assignment, "left")?.text ?? "") ?? [];
    return name ? [[name, kindOfStart(field(assignment, "right"))]] : [];
  });
  const declared = childrenOf(field(node, "body")).filter(({ type }) => type.endsWith("field_definition"));
  const hidden = [...declared, ...childrenOf(field(maker?.code, "parameters"))].filter(isHidden);
  return new Map<string, string | null>([
    ...assigned.reverse(),
    ...declared.flatMap((one): [string, string][] =>
      field(one, "value") ? [[nameOf(one), kindOfStart(field(one, "value"))]] : [],
    ),
    ...hidden.map((one): [string, null] => [nameOf(one), null]),
  ]);
}
