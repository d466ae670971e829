import type { Grammar } from "../syntax/grammar.js";

export const TYPESCRIPT = /\.[cm]?tsx?$/;

export const grammar: Grammar = {
  files: /\.[cm]?[jt]sx?$/,
  parserFor: (path) => (path.endsWith("tsx") ? "tsx" : TYPESCRIPT.test(path) ? "typescript" : "javascript"),
  nodes: {
    chain: "if_statement else_clause binary_expression ternary_expression union_type intersection_type",
    statement: `expression_statement return_statement if_statement for_statement for_in_statement while_statement
      do_statement switch_statement try_statement throw_statement break_statement continue_statement
      with_statement lexical_declaration variable_declaration`,
    block: "statement_block switch_body class_body else_clause",
    function: `function_declaration function_expression generator_function generator_function_declaration
      arrow_function method_definition`,
    branch: `if_statement for_statement for_in_statement while_statement do_statement switch_case catch_clause
      ternary_expression && || ?? &&= ||= ??=`,
    string: "string template_string",
    number: "number",
    interpolation: "template_substitution",
    call: "call_expression new_expression",
    conditional: "if_statement ternary_expression switch_case",
    case: "switch_case",
    comparison: "binary_expression",
    collection: "object array",
    entry: "pair",
    wrapper: "parenthesized_expression",
    binding: "variable_declarator",
  },
};
