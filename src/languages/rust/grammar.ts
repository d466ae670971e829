import type { Grammar } from "../syntax/grammar.js";

export const grammar: Grammar = {
  files: /\.rs$/,
  parserFor: () => "rust",
  nodes: {
    chain: "if_expression else_clause binary_expression or_pattern",
    statement: "expression_statement let_declaration",
    block: "block",
    function: "function_item closure_expression",
    branch: "if_expression for_expression while_expression loop_expression match_arm && ||",
    string: "string_literal raw_string_literal char_literal",
    number: "integer_literal float_literal",
    call: "call_expression",
    conditional: "if_expression match_arm",
    case: "match_arm",
    comparison: "binary_expression",
    collection: "array_expression tuple_expression",
    wrapper: "parenthesized_expression match_pattern tuple_pattern or_pattern reference_expression",
    binding: "const_item static_item let_declaration",
  },
};
