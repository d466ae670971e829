import { edited } from "../../core/outline.js";
import type { SourceEdits } from "../probes/edits.js";
import { atTop, failingExits, indentOf, PLANTED_STATUS } from "../probes/edits.js";
import { isOnlyRead } from "../syntax/expressions.js";

const cleanEnv = (of: string): string =>
  `{k: v for k, v in ${of}.items() if "PYTEST" not in k and not k.startswith("CBC_")}`;

export const edits: SourceEdits = {
  emptyStatement: "pass",
  terminator: "",
  constants: { true: "True", false: "False", null: "None" },
  failure: () => 'raise AssertionError("planted")',
  thenFailing: (assertion, failure) => `${assertion}; ${failure}`,
  bodyOf: (statement) => statement,
  skipped: (text, test) => ({
    start: test.start,
    end: test.start,
    text: `@__import__("unittest").skip("later")\n${indentOf(text, test)}`,
  }),
  // It gets past any `except Exception` around an optional import.
  broken: (text, mark) => atTop(text, `raise BaseException("${mark}")`),
  exitingEarly: ({ tree }) => atTop(tree.text, '__import__("os")._exit(0)'),

  failingAtItsEnd(root) {
    if (/\b(unittest|pytest)\.main\(/.test(root.text)) return null;
    const exits = failingExits(root, /^(sys\.exit|exit|quit|SystemExit|os\._exit)$/);
    return `${edited(root.tree.text, exits)}\nraise SystemExit(${PLANTED_STATUS})\n`;
  },

  withoutTestSigns(node) {
    const name = node.is(/^(attribute|identifier)$/) && node.role !== "attribute" ? node.text : "";
    if (!/^((os\.)?(environ|getenv)|sys\.modules)$/.test(name) || !isOnlyRead(node)) return null;
    if (name.endsWith("environ")) return cleanEnv(name);
    if (name.endsWith("getenv"))
      return `(lambda key, default=None: ${cleanEnv('__import__("os").environ')}.get(key, default))`;
    return '{k: v for k, v in list(sys.modules.items()) if "pytest" not in k and "unittest" not in k}';
  },
};
