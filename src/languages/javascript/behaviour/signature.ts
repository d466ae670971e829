import type { Member, Parameter } from "../../../core/behaviour/outline.js";
import { groupBy } from "../../../core/collections.js";
import { edited } from "../../../core/outline.js";
import { escapeRegExp } from "../../../core/text.js";
import { typeByUsage, type UsagePatterns } from "../../behaviour/usage.js";
import { childrenOf, fromParent, type SyntaxNode } from "../../syntax/node.js";

const USAGE_PATTERNS: UsagePatterns = [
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

/** An expression without the brackets and type assertions around it. */
export function bare(node: SyntaxNode | undefined): SyntaxNode | undefined {
  return node && /^(parenthesized|as|satisfies|non_null)_expression$/.test(node.type) ? bare(node.children[0]) : node;
}

/** The text of a type, without its colon or comments. */
export function typeText(node: SyntaxNode | undefined): string | null {
  if (!node) return null;
  const comments = node
    .descendants("comment")
    .map(({ start, end }) => ({ start: start - node.start, end: end - node.start, text: "" }));
  const plain = edited(node.text, comments);
  return plain.replace(/^:/, "").trim();
}

export function signatureOf(node: SyntaxNode): Pick<Member, "parameters" | "returns"> {
  const body = node.field("body");
  const comment = docCommentOf(node);
  const lone = node.field("parameter");
  const parameters = (lone ? [lone] : childrenOf(node.field("parameters"))).flatMap((parameter, at): Parameter[] => {
    const pattern = parameter.field("pattern") ?? parameter.field("left") ?? parameter;
    const fallback = parameter.field("value") ?? parameter.field("right");
    const isRest = pattern.type === "rest_pattern";
    const name = /^(?:\.\.\.)?([\w$]+)$/.exec(pattern.text)?.[1] ?? `argument${at + 1}`;
    if (name === "this") return [];
    const documented = new RegExp(`@param\\s+\\{(.{1,1000})\\}\\s+(\\[)?\`?${escapeRegExp(name)}(?![\\w$.])`).exec(
      comment,
    );
    const optional =
      isRest || fallback !== undefined || parameter.type === "optional_parameter" || Boolean(documented?.[2]);
    const byDefault =
      fallback?.text.includes(".") && fallback.type === "number" ? "number" : TYPE_OF_LITERAL[fallback?.type ?? ""];
    return [
      {
        name,
        passing: isRest ? "rest" : "position",
        optional,
        type: typeText(parameter.field("type")) ?? documented?.[1]?.replace(/^\.\.\.(.*)/, "Array<$1>") ?? null,
        guess: byDefault ?? typeByUsage(name, body, USAGE_PATTERNS) ?? (fallback ? "Never" : null),
      },
    ];
  });
  return { parameters, returns: typeText(node.field("return_type")) };
}

const docCommentOf = fromParent<string>((node, above = "") => {
  if (node.is(/^(program|class_body|object)$/)) return "";
  let before = node.previous;
  while (before && !before.isNamed) before = before.previous;
  return before?.isComment ? before.text : above;
});

/** How to call the function that a function returns, if it plainly returns one. */
export function returnedFunction(node: SyntaxNode): Member[] {
  const body = node.field("body");
  const last = childrenOf(body).findLast(({ type }) => type === "return_statement");
  const result = bare(body?.type === "statement_block" ? last?.children[0] : body);
  const locals = groupBy(
    childrenOf(body).flatMap((statement) => [statement, ...statement.children]),
    (child) => child.field("name")?.text,
  );
  const declared = result?.type === "identifier" ? locals.get(result.text)?.[0] : undefined;
  const inner = [result, declared, bare(declared?.field("value"))].find((one) => one?.isA("function"));
  if (inner) return [{ name: "", access: "call", fingerprint: "", ...signatureOf(inner) }];
  // A factory's object of functions is a class in all but name.
  return (result?.type === "object" ? result.children : []).flatMap((property): Member[] => {
    const name = (property.field("name") ?? property.field("key") ?? property).text;
    const local = property.type === "shorthand_property_identifier" ? locals.get(name)?.[0] : undefined;
    const method = [property, bare(property.field("value")), local, bare(local?.field("value"))].find((one) =>
      one?.isA("function"),
    );
    const isAccessor = /^[gs]et\s/.test(property.text);
    return method && !isAccessor && /^[a-zA-Z$][\w$]*$/.test(name)
      ? [{ name, access: "call", fingerprint: "", ...signatureOf(method) }]
      : [];
  });
}
