import type { Grammar } from "../syntax/grammar.js";

const NO_VALUE = /^(block|label|macro_definition)$|_(statement|declaration|item)$/;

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
  // The value of a block, of a match's arm and of a closure.
  expressionStatements: (root) =>
    root
      .descendants("block", "match_arm", "closure_expression")
      .flatMap(
        (node) => (node.type === "block" ? node.children.at(-1) : (node.field("value") ?? node.field("body"))) ?? [],
      )
      .filter((node) => !node.is(NO_VALUE)),
};
