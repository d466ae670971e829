import type { Member, OutlinedDefinition } from "../../../core/behaviour/outline.js";
import { define, kindOfStart } from "../../behaviour/definitions.js";
import { fingerprintOf } from "../../syntax/fingerprint.js";
import { childrenOf, type SyntaxNode } from "../../syntax/node.js";
import { bare, signatureOf } from "./signature.js";

export interface Method {
  name: string;
  whole: SyntaxNode;
  code: SyntaxNode;
}

const nameOf = (member: SyntaxNode): string =>
  (member.field("name") ?? member.field("property") ?? member.field("pattern"))?.text ?? "";
export const hasKeyword = (node: SyntaxNode, word: string): boolean =>
  node.tokens.some((child) => child?.type === word);

function isHidden(member: SyntaxNode): boolean {
  const access = member.children.find(({ type }) => type === "accessibility_modifier")?.text ?? "public";
  return access !== "public" || /^[#_]/.test(nameOf(member));
}

/** The methods of a class, and its fields that hold a function. */
export function methodsOf(node: SyntaxNode): Method[] {
  return childrenOf(node.field("body")).flatMap((whole) => {
    const code = [whole, bare(whole.field("value"))].find((one) => one?.isA("function"));
    return code ? [{ name: nameOf(whole), whole, code }] : [];
  });
}

/** The class, and each of its public static methods as a function of its own. */
export function classDefinitions(node: SyntaxNode, name: string): OutlinedDefinition[] {
  const methods = methodsOf(node);
  const maker = methods.find((method) => method.name === "constructor");
  const open = methods.filter((method) => method !== maker && !isHidden(method.whole));
  const isStatic = ({ whole }: Method): boolean => hasKeyword(whole, "static");
  const heritage = node.children.find(({ type }) => type === "class_heritage");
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

function fieldsOf(node: SyntaxNode, maker: Method | undefined): Map<string, string | null> {
  const assigned = node.descendants("assignment_expression").flatMap((assignment): [string, string][] => {
    const [, name] = /^this\.([\w$]+)$/.exec(assignment.field("left")?.text ?? "") ?? [];
    return name ? [[name, kindOfStart(assignment.field("right"))]] : [];
  });
  const declared = childrenOf(node.field("body")).filter(({ type }) => type.endsWith("field_definition"));
  const hidden = [...declared, ...childrenOf(maker?.code?.field("parameters"))].filter(isHidden);
  return new Map<string, string | null>([
    ...assigned.reverse(),
    ...declared.flatMap((one): [string, string][] =>
      one.field("value") ? [[nameOf(one), kindOfStart(one.field("value"))]] : [],
    ),
    ...hidden.map((one): [string, null] => [nameOf(one), null]),
  ]);
}
