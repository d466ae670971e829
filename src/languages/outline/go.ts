import type { Dialect, FoundTest } from "./dialect.js";
import { calleeOf } from "./tree.js";

const FAILS = /\.(Error|Fatal|Fail)(f|Now)?$/;

export const go: Dialect = {
  functions: /^(block|func_literal)$/,

  tests: (root) =>
    root.children.flatMap((node): FoundTest[] => {
      const name = node.type === "function_declaration" ? node.field("name") : undefined;
      if (!name || !/^(Test|Example|Fuzz)/.test(name.text) || name.text === "TestMain") return [];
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
    const calls = node.type === "if_statement" ? (node.field("consequence")?.find(/^call_expression$/) ?? []) : [];
    return calls.some((call) => FAILS.test(calleeOf(call)) && call.closest(/^if_statement$/) === node) ? {} : null;
  },

  declared: (node) =>
    node.is(/^(function|method|field)_declaration$|^(type|const|var)_spec$/)
      ? node.tokens.filter(({ role, isNamed }) => role === "name" && isNamed)
      : [],

  // An import binds a package, not its names.
  imports: () => [],
};
