import type { SourceEdits } from "../probes/edits.js";
import { firstInBody } from "../probes/edits.js";
import { calleeOf } from "../syntax/expressions.js";

/** The name of a test's `*testing.T`. */
const testerIn = (header: string): string | undefined => /\((?!_ )(\w+) +\*testing\.T\)/.exec(header)?.[1];

export const edits: SourceEdits = {
  emptyStatement: "",
  terminator: ";",
  hasCharLiterals: true,
  // A panic would end the whole run.
  failure: (header) => (testerIn(header) ? `${testerIn(header)}.Fatal("planted")` : 'panic("planted")'),
  skipped(text, test, body) {
    const tester = testerIn(text.slice(test.start, body.start));
    return tester ? firstInBody(body, `${tester}.Skip()`) : null;
  },
  // Variables are set before any init function runs, so all of a package's broken files show their marks.
  broken: (text, mark) =>
    `${text}\nvar _ = func() int { println("${mark}"); return 0 }()\n\nfunc init() { panic("broken on purpose") }\n`,
  exitingEarly: ({ tree }) =>
    `${tree.text.replace(/^package \w+.*$/m, '$&\n\nimport early "os"')}\nfunc init() { early.Exit(0) }\n`,
  withoutTestSigns: (node) =>
    node.isA("call") && /^\w+\.Testing$/.test(calleeOf(node)) ? `(${node.text} && false)` : null,
};
