import { edited } from "../../core/outline.js";
import type { SourceEdits } from "../probes/edits.js";
import { firstInBody } from "../probes/edits.js";
import { enclosing } from "../syntax/node.js";

const macroAround = enclosing(/^(attribute_item|macro_invocation)$/);

export const edits: SourceEdits = {
  emptyStatement: "",
  terminator: ";",
  hasCharLiterals: true,
  failure: () => 'panic!("planted")',
  skipped: (_, { start }) => ({ start, end: start, text: "#[ignore]\n" }),
  broken: (text, mark) => `${text}\ncompile_error!("${mark}");\n`,

  // Rust runs nothing on loading, so each public function does it.
  exitingEarly(root) {
    const functions = root.descendants("function_item").filter((item) => /^pub (?!const)/.test(item.text));
    const bodies = functions.flatMap((item) => item.field("body") ?? []);
    const exits = bodies.map((body) => firstInBody(body, "std::process::exit(0)"));
    return exits.length > 0 ? edited(root.tree.text, exits) : null;
  },

  withoutTestSigns(node) {
    const macro = node.type === "identifier" && node.text === "test" ? macroAround(node) : undefined;
    return /^(#\[cfg\(|cfg!)/.test(macro?.text ?? "") ? "any()" : null;
  },
};
