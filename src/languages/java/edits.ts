import type { SourceEdits } from "../probes/edits.js";

const NAMES_RUNNER = /junit|testng|surefire|org\.gradle\.test/i;
const COMMENT_OR_STRING = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"/g;
const TYPE_HEADER = /(?<![\w.])(class|interface|enum|record)\s+\w/g;
/** The compiler copies its value to wherever it is used. */
const CONSTANT = /\b(static\s+final|final\s+static)\s+(String|[a-z]+)\s/;

/** Code after a plain `throw` would be unreachable, which does not compile. */
export const throwing = (message: string): string => `if (true) throw new java.lang.AssertionError("${message}")`;

export const edits: SourceEdits = {
  emptyStatement: "",
  terminator: ";",
  hasCharLiterals: true,
  failure: () => 'throw new java.lang.AssertionError("planted")',
  thenFailing: (assertion) => `${assertion}; ${throwing("planted")}`,
  bodyOf: (statement) => `{ ${statement}; }`,
  // Every class is compiled, used or not, so a failure to compile is the weaker sign.
  broken: (text, mark) => withInitialiser(text, throwing(mark)) ?? `${text}\n) ${mark} (\n`,
  exitingEarly: ({ tree }) => withInitialiser(tree.text, "java.lang.Runtime.getRuntime().halt(0)"),
  withoutTestSigns: (node) =>
    node.type === "string_literal" && NAMES_RUNNER.test(node.text) ? '"unset-for-a-probe"' : null,
};

/** Null where the file can be used without its class being initialised: an interface, a constant or a nested type. */
function withInitialiser(text: string, statement: string): string | null {
  const code = text.replace(COMMENT_OR_STRING, (found) => " ".repeat(found.length));
  const [only, other] = code.match(TYPE_HEADER) ?? [];
  if (!only || other || only.startsWith("interface") || CONSTANT.test(code)) return null;
  const end = code.lastIndexOf("}");
  // The semicolon ends an enum's constants.
  return `${text.slice(0, end)}; static { ${statement}; } ${text.slice(end)}`;
}
