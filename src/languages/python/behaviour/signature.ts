import type { Parameter } from "../../../core/behaviour/outline.js";
import { typeByUsage, type UsagePatterns } from "../../behaviour/usage.js";
import { childrenOf, type SyntaxNode } from "../../syntax/node.js";

const USAGE_PATTERNS: UsagePatterns = [
  [/@\(/, "Callable"],
  [
    /@\.(r?split|r?find|[lr]?strip|lower|upper|casefold|title|replace|(starts|ends)with|encode|is(digit|alpha|space))\(/,
    "str",
  ],
  [/@\s*(==|!=|\+)\s*f?["']|["']\s*\+\s*@|\bre\.\w+\(.{0,200}@\)/, "str"],
  [/@\.(items|keys|values|get|setdefault)\(/, "dict"],
  [/\.join\(@\)/, "list[str]"],
  [/\bin @\s*[:)\]i]|\b(len|sum|sorted|enumerate|set|list|reversed|min|max)\(@\)|@\[[\d:-]|@\.(append|sort)\(/, "list"],
];

const TYPE_OF_LITERAL: Readonly<Record<string, string>> = {
  integer: "int",
  unary_operator: "int",
  float: "float",
  string: "str",
  true: "bool",
  false: "bool",
  list: "list",
  tuple: "tuple",
  dictionary: "dict",
};

/** The parameters of a `def`. A method's first one is left out. */
export function parametersOf(definition: SyntaxNode, isBound: boolean): Parameter[] {
  const body = definition.field("body");
  const parameters: Parameter[] = [];
  let onlyByName = false;
  for (const node of childrenOf(definition.field("parameters"))) {
    const pattern = node.field("name") ?? (node.type === "typed_parameter" ? node.children[0] : node) ?? node;
    const [, stars = "", name = ""] = /^(\**)\s*(\w*)/u.exec(pattern.text) ?? [];
    const passing = stars === "**" ? "named-rest" : stars === "*" ? "rest" : onlyByName ? "name" : "position";
    onlyByName ||= stars === "*";
    const fallback = node.field("value");
    const guess = fallback ? guessFrom(fallback, name, body) : stars ? null : typeByUsage(name, body, USAGE_PATTERNS);
    if (name)
      parameters.push({
        name,
        passing,
        optional: fallback !== undefined || stars !== "",
        type: node.field("type")?.text ?? null,
        guess,
      });
  }
  return isBound && parameters[0]?.passing === "position" ? parameters.slice(1) : parameters;
}

/** `Never` leaves the parameter to its default: a sentinel or a bound function says nothing of what else would do. */
function guessFrom(fallback: SyntaxNode, name: string, body: SyntaxNode | undefined): string {
  return (
    TYPE_OF_LITERAL[fallback.type] ??
    (fallback.type === "none" ? typeByUsage(name, body, USAGE_PATTERNS) : null) ??
    "Never"
  );
}
