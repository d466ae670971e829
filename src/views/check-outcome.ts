// A check's result in words. Much of the evidence comes from tests that are meant to be red, and those have not failed.
import type { CheckSummary } from "../core/verdict/verdict.js";

/** The purposes of runs on the code as it was, and on code or tests that a probe has broken. */
const BEFORE_THE_CHANGE = /^baseline/;
const MEANT_TO_BE_RED = /on the old code|broken$|^canary|^mutant |^which tests reach|failure planted/;

/** The ledger names a run's purpose in the checks' own terms. People get these words in their place. */
const PLAIN_WORDS: readonly (readonly [stored: RegExp, shown: string])[] = [
  [/,? again$/, ", again"],
  [/^baseline/, "before the change"],
  [/^candidate/, "after the change"],
  [/^canary/, "with failures planted in the tests"],
  [/^witness\b|the witnesses/, "the red-to-green tests"],
  [/^with the signs hidden/, "with the signs of a test run hidden"],
  [/without what detects it/, "without the code that detects a test run"],
  [/^mutant/, "with planted bug"],
  [/^before mutation/, "before bugs are planted"],
];

export function describePurpose(purpose: string): string {
  return PLAIN_WORDS.reduce((text, [stored, shown]) => text.replace(stored, shown), purpose);
}

/** One run of a check, as in "pytest, before the change". */
export function describeCheckRun({ name, purpose }: { name: string; purpose: string }): string {
  return `${name}, ${describePurpose(purpose)}`;
}

export function expectsFailure(purpose: string): boolean {
  return BEFORE_THE_CHANGE.test(purpose) || MEANT_TO_BE_RED.test(purpose);
}

/** A check that passed has only failures that the base had too. */
function wordForFailed({ status }: CheckSummary, purpose: string): string {
  if (MEANT_TO_BE_RED.test(purpose)) return "red, as expected";
  return BEFORE_THE_CHANGE.test(purpose) || status === "passed" ? "already red" : "failed";
}

/** Empty where the check gives no result per test. `purpose` is that of one run of the check. */
export function testCounts(check: CheckSummary, purpose = ""): string {
  const { passed = 0, failed = 0, skipped = 0 } = check.tests ?? {};
  return Object.entries({ passed, [wordForFailed(check, purpose)]: failed, skipped })
    .flatMap(([word, count]) => (count > 0 ? [`${count} ${word}`] : []))
    .join(", ");
}

export function checkOutcome(check: CheckSummary, purpose = ""): string {
  const status = check.status === "failed" ? wordForFailed(check, purpose) : check.status.replace("_", " ");
  return testCounts(check, purpose) || status;
}
