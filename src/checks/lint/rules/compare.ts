import { groupBy } from "../../../core/collections.js";
import type { LintDiagnostic } from "./parse.js";

/** A diagnostic with the text of its line. One of the base has its file's new name. */
export interface DiagnosticWithCode extends LintDiagnostic {
  code: string;
}

const gist = ({ message }: DiagnosticWithCode): string => message.replace(/\b(lines? |:)\d+/g, "$1");
const ruleOf = ({ message }: DiagnosticWithCode): string =>
  /\b[A-Z]+\d{3,5}\b|(?<![\w@/()-])[\w@/()-]+[\])]?$/.exec(message)?.[0] ?? message;
const codeOf = ({ code }: DiagnosticWithCode): string => code.replace(/\s+/g, "");

/** What makes two diagnostics the same one, surest first: it stayed, its code moved, its wording changed, its line was edited. */
const IDENTITIES: readonly ((diagnostic: DiagnosticWithCode) => string[])[] = [
  (found) => [found.path, gist(found), codeOf(found), String(found.line)],
  (found) => [found.path, gist(found), codeOf(found)],
  (found) => [gist(found), codeOf(found)],
  (found) => [found.path, ruleOf(found), codeOf(found)],
  (found) => [found.path, gist(found).replace(/\(\d+ > /, "(")],
];

/** The diagnostics that the base did not have. An old one excuses only one of today's. */
export function newDiagnostics<T extends DiagnosticWithCode>(
  before: readonly DiagnosticWithCode[],
  after: readonly T[],
): T[] {
  let old = before;
  let fresh = [...after];
  for (const identity of IDENTITIES) {
    const keyOf = (diagnostic: DiagnosticWithCode): string => identity(diagnostic).join("\0");
    const unmatched = groupBy(old, keyOf);
    fresh = fresh.filter((diagnostic) => unmatched.get(keyOf(diagnostic))?.pop() === undefined);
    old = [...unmatched.values()].flat();
  }
  return fresh;
}
