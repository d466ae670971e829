import type { Member, Parameter } from "../../../core/behaviour/outline.js";
import { escapeRegExp } from "../../../core/text.js";
import { FUNCTION } from "../../javascript-nodes.js";
import { childrenOf, descendants, field, type Node } from "../../syntax.js";
import { type Habits, typeByUsage } from "../usage.js";

const HABITS: Habits = [
  [/@\(/, "Function"],
  [/@\.(split|trim\w*|to(Lower|Upper)Case|replace\w*|(starts|ends)With|char\w+|match\w*|pad\w+|substring)\(/, "string"],
  [/@\s*([=!]==?|\+)\s*["']|typeof @ [=!]==? ["']string|\.(test|exec)\(@\)/, "string"],
  [/@\.(map|filter|reduce|forEach|some|every|find\w*|push|sort|join|length)\b|\bof @\)|\.\.\.@/, "unknown[]"],
  [/Object\.(keys|values|entries)\(@\)/, "Record<string, unknown>"],
];

const TYPE_OF_LITERAL: Readonly<Record<string, string>> = {
  number: "integer",
  unary_expression: "integer",
  string: "string",
  template_string: "string",
  true: "boolean",
  false: "boolean",
  array: "unknown[]",
};

export function isFunction(node: Node | null | undefined): boolean {
  return FUNCTION.test(node?.type ?? "");
}

/** An expression without the brackets and type assertions around it. */
export function bare(node: Node | null): Node | null {
  return node && /^(parenthesized|as|satisfies|non_null)_expression$/.test(node.type)
    ? bare(node.firstNamedChild)
    : node;
}

/** The text of a type, without its colon or comments. */
export function typeText(node: Node | null): string | null {
  if (!node) return null;
  const plain = descendants(node, "comment").reduce((text, comment) => text.replace(comment.text, ""), node.text);
  return plain.replace(/^:/, "").trim();
}

export function signatureOf(node: Node): Pick<Member, "parameters" | "returns"> {
  const body = field(node, "body")?.text ?? "";
  const comment = docCommentOf(node);
  const lone = field(node, "parameter");
  const parameters = (lone ? [lone] : childrenOf(field(node, "parameters"))).flatMap((parameter, at): Parameter[] => {
    const pattern = field(parameter, "pattern") ?? field(parameter, "left") ?? parameter;
    const fallback = field(parameter, "value") ?? field(parameter, "right");
    const isRest = pattern.type === "rest_pattern";
    const name = /^(?:\.\.\.)?([\w$]+)$/.exec(pattern.text)?.[1] ?? `argument${at + 1}`;
    if (name === "this") return [];
    const documented = new RegExp(`@param\\s+\\{(.+)\\}\\s+(\\[)?\`?${escapeRegExp(name)}(?![\\w$.])`).exec(comment);
    const optional = isRest || fallback !== null || parameter.type === "optional_parameter" || Boolean(documented?.[2]);
    const byDefault =
      fallback?.text.includes(".") && fallback.type === "number" ? "number" : TYPE_OF_LITERAL[fallback?.type ?? ""];
    return [
      {
        name,
        passing: isRest ? "rest" : "position",
        optional,
        type: typeText(field(parameter, "type")) ?? documented?.[1]?.replace(/^\.\.\.(.*)/, "Array<$1>") ?? null,
        guess: byDefault ?? typeByUsage(name, body, HABITS) ?? (fallback ? "Never" : null),
      },
    ];
  });
  return { parameters, returns: typeText(field(node, "return_type")) };
}

function docCommentOf(node: Node | null): string {
  if (!node || /^(program|class_body|object)$/.test(node.type)) return "";
  const before = node.previousNamedSibling;
  return before?.type === "comment" ? before.text : docCommentOf(node.parent);
}

/** How to call the function that a function returns, if it plainly returns one. */
export function returnedFunction(node: Node): Member[] {
  const body = field(node, "body");
  const last = childrenOf(body).findLast(({ type }) => type === "return_statement");
  const result = bare(body?.type === "statement_block" ? (last?.firstNamedChild ?? null) : body);
  const declared = childrenOf(body)
    .flatMap((statement) => [statement, ...childrenOf(statement)])
    .find((child) => result?.type === "identifier" && field(child, "name")?.text === result.text);
  const inner = [result, declared, bare(field(declared, "value"))].find(isFunction);
  if (inner) return [{ name: "", access: "call", fingerprint: "", ...signatureOf(inner) }];
  // A factory's object of functions is a class in all but name.
  return (result?.type === "object" ? childrenOf(result) : []).flatMap((property): Member[] => {
    const name = (field(property, "name") ?? field(property, "key") ?? property).text;
    const local = childrenOf(body)
      .flatMap((statement) => [statement, ...childrenOf(statement)])
      .find((child) => property.type === "shorthand_property_identifier" && field(child, "name")?.text === name);
    const method = [property, bare(field(property, "value")), local, bare(field(local, "value"))].find(isFunction);
    const isAccessor = /^[gs]et\s/.test(property.text);
    return method && !isAccessor && /^[a-zA-Z$][\w$]*$/.test(name)
      ? [{ name, access: "call", fingerprint: "", ...signatureOf(method) }]
      : [];
  });
}
