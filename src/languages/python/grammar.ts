import type { Grammar } from "../syntax/grammar.js";

export const grammar: Grammar = {
  files: /\.pyi?$/,
  parserFor: () => "python",
  nodes: {
    chain: "binary_operator boolean_operator conditional_expression",
    statement: `expression_statement return_statement if_statement for_statement while_statement try_statement
      raise_statement break_statement continue_statement assert_statement with_statement delete_statement
      match_statement elif_clause`,
    block: "block",
    function: "function_definition lambda",
    branch: `if_statement elif_clause for_statement while_statement except_clause conditional_expression
      boolean_operator for_in_clause if_clause case_clause`,
    string: "string",
    number: "integer float",
    interpolation: "interpolation",
    annotation: "type",
    call: "call",
    conditional: "if_statement elif_clause conditional_expression case_clause",
    case: "case_clause",
    comparison: "comparison_operator",
    collection: "dictionary list set tuple",
    entry: "pair",
    wrapper: "parenthesized_expression expression_list case_pattern tuple_pattern union_pattern",
    binding: "assignment",
  },
};
