import type { Span, TestSource, TextEdit } from "../../core/outline.js";
import { argumentsOf, calleeOf } from "../syntax/expressions.js";
import type { SyntaxNode } from "../syntax/node.js";

/** How probes rewrite a language's code. Where one cannot, it gives null, and no conclusion is drawn. */
export interface SourceEdits {
  /** What stands where a statement was removed, and what ends one. */
  emptyStatement: string;
  terminator: string;
  /** The words for true, false and null, where they are others. */
  constants?: Readonly<Record<string, string>>;
  /** Single quotes make a character. */
  hasCharLiterals?: boolean;
  /** A statement that fails a test. `header` is the test's text up to its body, or empty. */
  failure(header: string): string;
  /** An assertion and then a failure, in the assertion's place. Without this, they are put in braces. */
  thenFailing?(assertion: string, failure: string): string;
  /** What goes after a test's name or title to lengthen it. Without this, the suffix itself. */
  nameSuffix?(suffix: string): string;
  /** What separates a test from its copy, besides a blank line. */
  testSeparator?: string;
  /** A body of one statement. Without this, the statement goes in front of the old body, which stays. */
  bodyOf?(statement: string): string;
  skipped?(text: string, test: TestSource, body: Span): TextEdit | null;
  /** A file that fails when it is loaded or linked, and shows the mark as it does. */
  broken(text: string, mark: string): string;
  /** Code that ends the process, successfully, as it is loaded or first called. */
  exitingEarly(root: SyntaxNode): string | null;
  /** A script that fails wherever it would have ended by itself. If it still passes, something else ended it. */
  failingAtItsEnd?(root: SyntaxNode): string | null;
  /** For a node that could show a test run, code that holds no trace of one, however the name sought is spelt. */
  withoutTestSigns?(node: SyntaxNode): string | null;
}

export const PLANTED_STATUS = 97;

/** A `#!` line, and Python's `from __future__`, have to stay first. */
export function atTop(text: string, statement: string): string {
  return text.replace(/^(([^]*\n)?from __future__ .*\r?\n|#!.*\r?\n)?/, (first) => `${first}${statement}\n`);
}

export function indentOf(text: string, { start }: Span): string {
  const before = text.slice(text.lastIndexOf("\n", start - 1) + 1, start);
  return before.slice(before.trimEnd().length).replace("\uFEFF", "");
}

/** Compiled languages refuse imports that are no longer used, so the rest of the body stays. */
export function firstInBody({ start }: Span, statement: string): TextEdit {
  return { start: start + 1, end: start + 1, text: ` if true { ${statement} };` };
}

/** Makes each call of an exit function give the planted status, after it has worked out its own. */
export function failingExits(root: SyntaxNode, exits: RegExp): TextEdit[] {
  return root
    .all("call")
    .filter((call) => exits.test(calleeOf(call)))
    .map((call) => ({
      ...call.span,
      text: `${calleeOf(call)}([${argumentsOf(call)[0]?.text ?? 0}, ${PLANTED_STATUS}][1])`,
    }));
}
