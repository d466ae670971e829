import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { isNamedAsTest } from "../../core/file-kind.js";
import type { TestResult, TestRun } from "../../core/verdict/test-run.js";
import type { CheckContext } from "../check.js";
import type { OutlinedRun } from "./rules/suite.js";
import type { WitnessRun } from "./rules/witnesses.js";
import type { SplitChange } from "./split-change.js";

/** The context of the tests check, which first splits the change into code and tests. */
export interface TestsContext extends CheckContext {
  split: SplitChange;
}

/** A check that ran on the candidate, and found nothing that blocks it. */
export interface PassedCheck {
  check: Check;
  baseline: TestRun;
  candidate: OutlinedRun;
  witnesses: WitnessRun[];
  /** A commit of the base with the new tests, adapted so that they load. */
  onOldCode: string;
}

/** Of the runs that are expected in one place, and asked for in another. */
export const PURPOSES = {
  baselineAgain: "baseline again",
  candidateAgain: "candidate again",
  oldTests: "old tests on the new code",
  newTests: "new tests on the old code",
  canary: "canary",
  witnessAgain: "witness on the old code again",
} as const;

/** The files to run again to see these tests, or null where only the whole check will do. */
export function filesOfTests(tests: readonly TestResult[]): string[] | null {
  // A run of some files reports no failure outside their tests.
  return tests.every(({ file, kind }) => file !== null && kind !== "exit" && (kind !== "load" || isNamedAsTest(file)))
    ? unique(tests.flatMap(({ file }) => file ?? []))
    : null;
}
