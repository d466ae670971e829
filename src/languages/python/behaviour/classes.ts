import type { Member, OutlinedDefinition, Parameter } from "../../../core/behaviour/outline.js";
import { define, kindOfStart } from "../../behaviour/definitions.js";
import { fingerprintOf } from "../../syntax/fingerprint.js";
import { childrenOf, type SyntaxNode } from "../../syntax/node.js";
import { parametersOf } from "./signature.js";

const PROTOCOLS =
  /^__(len|iter|next|contains|(get|set|del)item|call|str|repr|bool|int|float|neg|abs|eq|ne|lt|le|gt|ge|r?(add|sub|mul|truediv|and|or))__$/;
const BINARY = /^__(eq|ne|lt|le|gt|ge|add|sub|and|or)__$/;

interface Method {
  name: string;
  node: SyntaxNode;
  whole: SyntaxNode;
  decorators: string;
}

export const undecorated = (node: SyntaxNode): SyntaxNode =>
  node.type === "decorated_definition" ? (node.field("definition") ?? node) : node;
export const decoratorsOf = (node: SyntaxNode): string[] =>
  node.children.flatMap(({ type, text }) => (type === "decorator" ? text : []));

/** The class, and each of its static and class methods as a function of its own. */
export function classDefinitions(whole: SyntaxNode, name: string): OutlinedDefinition[] {
  const body = childrenOf(undecorated(whole).field("body"));
  const methods = body.flatMap((child): Method[] => {
    const node = undecorated(child);
    return node.type === "function_definition"
      ? [{ name: node.field("name")?.text ?? "", node, whole: child, decorators: decoratorsOf(child).join() }]
      : [];
  });
  const assignments = body.flatMap((child) => child.children.filter(({ type }) => type === "assignment"));
  const bases = childrenOf(undecorated(whole).field("superclasses")).map(({ text }) =>
    text.replace(/\[[^]*|^[\w.]*\./g, ""),
  );
  const isStatic = ({ decorators }: Method): boolean => /\b(static|class)method\b/.test(decorators);
  const initialiser = methods.findLast((method) => method.name === "__init__");
  const isRecord =
    /dataclass|attrs?\.|define|frozen/.test(decoratorsOf(whole).join()) ||
    bases.some((base) => /^(NamedTuple|TypedDict|BaseModel)$/.test(base));
  const isPublic = !name.startsWith("_");
  const isEnum = bases.some((base) => /(Enum|Flag)$/.test(base));

  const itself = define(whole, {
    name,
    kind: "class",
    isPublic,
    bases,
    decorators: [whole, initialiser?.whole].flatMap((node) => (node ? decoratorsOf(node) : [])),
    parameters: initialiser ? parametersOf(initialiser.node, true) : isRecord ? assignments.flatMap(asParameter) : null,
    members: methods.filter((method) => !isStatic(method)).flatMap((method) => asMember(method, name)),
    fields: fieldsOf(whole),
    choices: isEnum ? assignments.flatMap((node) => node.field("left")?.text.match(/^[^\W_]\w*$/) ?? []) : [],
  });
  const statics = methods.filter(isStatic).map((method) => {
    const own = define(method.whole, {
      name: `${name}.${method.name}`,
      kind: "function",
      decorators: decoratorsOf(method.whole),
      isPublic: isPublic && !method.name.startsWith("_"),
      parameters: parametersOf(method.node, method.decorators.includes("classmethod")),
      returns: method.node.field("return_type")?.text ?? null,
    });
    return { ...own, uses: new Set([...own.uses, name]) };
  });
  return [itself, ...statics.filter((method) => !method.name.includes("._"))];
}

function asParameter(assignment: SyntaxNode): Parameter[] {
  const type = assignment.field("type")?.text;
  const fallback = assignment.field("right")?.text;
  if (type === undefined || type.includes("ClassVar") || /init\s*=\s*False/.test(fallback ?? "")) return [];
  return [
    {
      name: assignment.field("left")?.text ?? "",
      passing: "name",
      optional: fallback !== undefined,
      type,
      guess: null,
    },
  ];
}

function asMember({ name, node, whole, decorators }: Method, owner: string): Member[] {
  if ((name.startsWith("_") && !PROTOCOLS.test(name)) || /\.deleter\b|\boverload\b/.test(decorators)) return [];
  const parameters = parametersOf(node, true).map((parameter) =>
    BINARY.test(name) ? { ...parameter, guess: owner } : parameter,
  );
  return [
    {
      name,
      access: /\.setter\b/.test(decorators) ? "set" : /property\b/.test(decorators) ? "get" : "call",
      parameters,
      returns: node.field("return_type")?.text ?? null,
      fingerprint: fingerprintOf(whole),
      decorators: decoratorsOf(whole),
    },
  ];
}

function fieldsOf(node: SyntaxNode): Map<string, string> {
  const named = node.descendants("assignment").flatMap((assignment): [string, string][] => {
    const [, name] = /^self\.(\w+)$/.exec(assignment.field("left")?.text ?? "") ?? [];
    return name ? [[name, kindOfStart(assignment.field("right"))]] : [];
  });
  return new Map(named.reverse());
}
