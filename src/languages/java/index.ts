import type { Language } from "../language.js";

export const java: Language = {
  names: ["Java"],
  files: /\.java$/,
  parserFor: () => "java",
  nodes: {
    chain: "if_statement binary_expression ternary_expression",
    statement: `expression_statement return_statement if_statement for_statement enhanced_for_statement
      while_statement do_statement try_statement throw_statement break_statement continue_statement
      assert_statement local_variable_declaration`,
    block: "block switch_block class_body",
    function: "method_declaration constructor_declaration lambda_expression",
    branch: `if_statement for_statement enhanced_for_statement while_statement do_statement case catch_clause
      ternary_expression && ||`,
    string: "string_literal",
  },
  isCompiled: true,
  suppressions: /^(@SuppressWarnings[^]*)/g,
  hasUnseenCallers: (node) => node.type !== "method_declaration" || !/^private\b/.test(node.text),
};
