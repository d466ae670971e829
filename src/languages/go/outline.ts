import type { FoundTest, OutlineReader } from "../outline/reader.js";
import { calleeOf } from "../syntax/expressions.js";

const FAILS = /\.(Error|Fatal|Fail)(f|Now)?$/;

export function isTestName(name: string): boolean {
  return /^(Test|Example|Fuzz)/.test(name) && name !== "TestMain";
}

export const outline: OutlineReader = {
  sharesFolder: true,
  bodies: /^(block|func_literal)$/,

  tests: (root) =>
    root.children.flatMap((node): FoundTest[] => {
      const name = node.type === "function_declaration" ? node.field("name") : undefined;
      if (!name || !isTestName(name.text)) return [];
      return [
        {
          nodes: [node],
          titles: [name.text],
          name,
          body: name.text.startsWith("Test") ? node.field("body") : undefined,
          inverted: false,
        },
      ];
    }),

  // Go's own comparisons cannot be overridden, so there is no need to tell their sides apart.
  assertion(node) {
    if (node.type === "call_expression") return /^(assert|require|check)[.A-Z]/.test(calleeOf(node)) ? {} : null;
    const consequence = node.type === "if_statement" ? node.field("consequence") : undefined;
    const inside = consequence?.walk(({ type }) => type === "if_statement") ?? [];
    if (!inside.some((call) => call.type === "call_expression" && FAILS.test(calleeOf(call)))) return null;
    return node.field("alternative")?.type === "if_statement" ? { own: node.tokens.slice(0, -2) } : {};
  },

  declared: (node) =>
    node.is(/^(function|method|field)_declaration$|^(type|const|var)_spec$/)
      ? node.tokens.filter(({ role, isNamed }) => role === "name" && isNamed)
      : [],

  // An import binds a package, not its names.
  imports: () => [],

  unitsOf(statement) {
    if (statement.type === "package_clause") return [];
    return (statement.firstDescendant("import_spec_list")?.children ?? [statement]).map((node) => [node]);
  },

  testMain: (root) => root.children.find((node) => node.field("name")?.text === "TestMain"),
};
