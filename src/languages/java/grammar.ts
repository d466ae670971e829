import type { Grammar } from "../syntax/grammar.js";
import type { SyntaxNode } from "../syntax/node.js";

/** The nodes that hold a list of statements. */
export const STATEMENT_LIST = /^(block|constructor_body|switch_block_statement_group)$/;

/** A `switch` has one type of node, whether it is a statement or gives a value. */
export function isSwitchStatement({ parent, role }: SyntaxNode): boolean {
  return (
    parent?.is(STATEMENT_LIST) === true ||
    parent?.type === "labeled_statement" ||
    (parent?.type === "expression_statement" && parent.parent?.type !== "switch_rule") ||
    (parent?.isA("statement") === true && /^(body|consequence|alternative)$/.test(role ?? ""))
  );
}

export const grammar: Grammar = {
  files: /\.java$/,
  parserFor: () => "java",
  nodes: {
    chain: "if_statement binary_expression ternary_expression",
    statement: `expression_statement return_statement if_statement for_statement enhanced_for_statement
      while_statement do_statement try_statement try_with_resources_statement synchronized_statement throw_statement
      break_statement continue_statement yield_statement assert_statement local_variable_declaration
      explicit_constructor_invocation`,
    block: "block switch_block class_body",
    function: "method_declaration constructor_declaration compact_constructor_declaration lambda_expression",
    branch: `if_statement for_statement enhanced_for_statement while_statement do_statement case catch_clause
      ternary_expression && ||`,
    string: "string_literal character_literal",
    number: "decimal_integer_literal hex_integer_literal decimal_floating_point_literal",
    call: "method_invocation object_creation_expression",
    conditional: "if_statement ternary_expression switch_block_statement_group switch_rule",
    case: "switch_block_statement_group switch_rule",
    comparison: "binary_expression",
    collection: "array_initializer",
    wrapper: "parenthesized_expression switch_label",
    binding: "variable_declarator",
  },
  expressionStatements: (root) =>
    root
      .descendants("switch_expression")
      .filter((node) => isSwitchStatement(node) && node.parent?.type !== "expression_statement"),
};
