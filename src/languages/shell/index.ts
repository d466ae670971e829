import type { TextEdit } from "../../core/outline.js";
import { edited } from "../../core/outline.js";
import type { Language } from "../language.js";
import type { OutlineReader } from "../outline/reader.js";
import type { SourceEdits } from "../probes/edits.js";
import { atTop, PLANTED_STATUS } from "../probes/edits.js";
import { INSTALLED_PARSERS } from "../syntax-check.js";

const outline: OutlineReader = {
  bodies: /^compound_statement$/,
  tests: () => [],
  // In a script that checks something, any command may be what fails it.
  assertion: (node) =>
    node.parent?.type === "program" &&
    node.is(/^(command|test_command|list|pipeline|if_statement|redirected_statement|negated_command)$/) &&
    !/^(\.|source|set|exit|cd|echo|trap)\s/.test(node.text)
      ? {}
      : null,
  declared: (node) => (node.type === "function_definition" ? node.tokens.filter(({ role }) => role === "name") : []),
  imports: () => [],
};

const edits: SourceEdits = {
  emptyStatement: "",
  terminator: ";",
  failure: () => "exit 1",
  broken: (text, mark) => atTop(text, `echo ${mark} >&2; exit ${PLANTED_STATUS}`),
  exitingEarly: ({ tree }) => atTop(tree.text, "exit 0"),
  failingAtItsEnd(root) {
    const ending = `exit ${PLANTED_STATUS}`;
    const exits = root.descendants("command").flatMap((node): TextEdit[] => {
      const name = node.field("name");
      if (name?.text === "exit") return [{ ...node.span, text: ending }];
      return name?.text === "exec" && node.field("argument") ? [{ ...name.span, text: "" }] : [];
    });
    return `${edited(root.tree.text, exits)}\n${ending}\n`;
  },
};

export const shell: Language = {
  names: ["shell"],
  files: /\.(ba)?sh$/,
  parserFor: () => "bash",
  nodes: {
    chain: "list binary_expression",
    statement: "if_statement for_statement while_statement elif_clause",
    block: "do_group else_clause",
    string: "string raw_string",
    number: "number",
    interpolation: "command_substitution simple_expansion expansion",
    conditional: "if_statement elif_clause",
    comparison: "binary_expression",
    collection: "array",
    wrapper: "parenthesized_expression",
  },
  interpreter: { command: "sh", programs: /sh$/, shebang: /^#!.*\b(ba|da)?sh\b/, runsCommands: true },
  syntaxCheck: INSTALLED_PARSERS,
  outline,
  edits,
};
