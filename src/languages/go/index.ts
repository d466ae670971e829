import { nameOf } from "../../core/paths.js";
import { sectionSplitter } from "../file-splitter.js";
import type { Language } from "../language.js";
import { commentDirectives } from "../syntax/suppressions.js";
import { INSTALLED_PARSERS } from "../syntax-check.js";
import { edits } from "./edits.js";
import { outline } from "./outline.js";
import { watcher } from "./watcher.js";

const moduleSplitter = sectionSplitter(/^replace\s*(\((?:(?!^replace)[^])*?^\)|.*)\n?/gm);

export const go: Language = {
  names: ["Go"],
  files: /\.go$/,
  parserFor: () => "go",
  nodes: {
    chain: "if_statement binary_expression",
    statement: `expression_statement return_statement if_statement for_statement break_statement continue_statement
      assignment_statement inc_statement dec_statement go_statement defer_statement send_statement
      select_statement expression_switch_statement type_switch_statement short_var_declaration`,
    block: "block expression_case type_case",
    function: "function_declaration method_declaration func_literal",
    branch: "if_statement for_statement expression_case type_case communication_case && ||",
    string: "interpreted_string_literal raw_string_literal rune_literal",
    number: "int_literal float_literal",
    call: "call_expression",
    conditional: "if_statement expression_case",
    case: "expression_case",
    comparison: "binary_expression",
    collection: "literal_value",
    entry: "keyed_element literal_element",
    wrapper: "parenthesized_expression literal_element expression_list",
    binding: "const_spec var_spec",
  },
  isCompiled: true,
  directives: /^\/\/go:/,
  syntaxCheck: INSTALLED_PARSERS,
  suppressions: commentDirectives(/nolint\b(?::[\w,]+)?|nosec\b/),
  hasUnseenCallers: (_, name) => /^[A-Z]/.test(name),
  splitterOf: (path) => (nameOf(path) === "go.mod" ? moduleSplitter : undefined),
  outline,
  edits,
  watcher,
};
