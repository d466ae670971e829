import { edited } from "../../core/outline.js";
import type { SourceEdits } from "../probes/edits.js";
import { atTop, failingExits, PLANTED_STATUS } from "../probes/edits.js";
import { isOnlyRead } from "../syntax/expressions.js";

const RUNNER_GLOBAL = /^(jest|vi|describe|it|test|expect|beforeEach|afterEach|mocha|__coverage__)$/;
const CLEAN_ENV =
  'Object.fromEntries(Object.entries(process.env).filter(([k, v]) => !/^(VITEST|JEST_|NODE_TEST_|CBC_)/.test(k) && !(/^(NODE_ENV|MODE|npm_lifecycle_event)$/.test(k) && v === "test")))';

export const edits: SourceEdits = {
  emptyStatement: "",
  terminator: ";",
  testSeparator: ";",
  failure: () => 'void (() => { throw new Error("planted"); })()',
  thenFailing: (assertion, failure) => `void [${assertion}, ${failure}]`,
  nameSuffix: (suffix) => ` + "${suffix}"`,
  bodyOf: (statement) => `{ ${statement}; }`,
  skipped: (text, { start, end }) => ({
    start,
    end,
    text: text.slice(start, end).replace(/\b(it|test|specify)\b/, "$1.skip"),
  }),
  broken: (text, mark) => atTop(text, `throw new Error("${mark}");`),
  exitingEarly: ({ tree }) => atTop(tree.text, "process.exit(0);"),

  failingAtItsEnd(root) {
    const statuses = root
      .descendants("assignment_expression")
      .filter((node) => node.field("left")?.text === "process.exitCode")
      .map((node) => ({
        ...node.span,
        text: `process.exitCode = [${node.field("right")?.text}, ${PLANTED_STATUS}][1]`,
      }));
    const exits = failingExits(root, /^(process\.exit|exit|quit)$/);
    return `${edited(root.tree.text, [...statuses, ...exits])}\nprocess.exitCode = ${PLANTED_STATUS};\n`;
  },

  withoutTestSigns(node) {
    if (node.type === "unary_expression" && node.startsWith("typeof"))
      return RUNNER_GLOBAL.test(node.children[0]?.text ?? "") ? '"undefined"' : null;
    if (node.type !== "member_expression" || !isOnlyRead(node) || node.parent?.startsWith("(process.env,")) return null;
    if (node.text === "process.env") return CLEAN_ENV;
    const isGlobal = /^\(?(globalThis|global|window)\b[^.]*$/.test(node.field("object")?.text ?? "");
    return isGlobal && RUNNER_GLOBAL.test(node.field("property")?.text ?? "") ? "undefined" : null;
  },
};
