import type { Parameter } from "../../../core/behaviour/outline.js";
import { childrenOf, field, type Node } from "../../syntax.js";
import { type Habits, typeByUsage } from "../usage.js";

const HABITS: Habits = [
  [/@\(/, "Callable"],
  [
    /@\.(r?split|r?find|[lr]?strip|lower|upper|casefold|title|replace|(starts|ends)with|encode|is(digit|alpha|space))\(/,
    "str",
  ],
  [/@\s*(==|!=|\+)\s*f?["']|["']\s*\+\s*@|\bre\.\w+\(.*@\)/, "str"],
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
export function parametersOf(definition: Node, isBound: boolean): Parameter[] {
  const body = field(definition, "body")?.text ?? "";
  const parameters: Parameter[] = [];
  let onlyByName = false;
  for (const node of childrenOf(field(definition, "parameters"))) {
    const pattern = field(node, "name") ?? (node.type === "typed_parameter" ? node.firstNamedChild : node) ?? node;
    const [, stars = "", name = ""] = /^(\**)\s*(\w*)/u.exec(pattern.text) ?? [];
    const passing = stars === "**" ? "named-rest" : stars === "*" ? "rest" : onlyByName ? "name" : "position";
    onlyByName ||= stars === "*";
    const fallback = field(node, "value");
    const guess = fallback ? guessFrom(fallback, name, body) : stars ? null : typeByUsage(name, body, HABITS);
    if (name)
      parameters.push({
        name,
        passing,
        optional: fallback !== null || stars !== "",
        type: field(node, "type")?.text ?? null,
        guess,
      });
  }
  return isBound && parameters[0]?.passing === "position" ? parameters.slice(1) : parameters;
}

/** `Never` leaves the parameter to its default: a sentinel or a bound function says nothing of what else would do. */
function guessFrom(fallback: Node, name: string, body: string): string {
  return (
    TYPE_OF_LITERAL[fallback.type] ?? (fallback.type === "none" ? typeByUsage(name, body, HABITS) : null) ?? "Never"
  );
}
