import type { Check } from "../../../core/contract.js";
import { isSource } from "../../../core/file-kind.js";
import type { Finding } from "../../../core/verdict/finding.js";
import { byId, hasFailed, hasPassed, type TestResult, type TestRun } from "../../../core/verdict/test-run.js";
import type { TestComparison } from "./comparison.js";
import { aboutTest, type Failure, failingLines, failureFinding, headline, nameFor } from "./failures.js";
import { outcomesIn, type TestOutcome } from "./suite.js";
import type { TestChange } from "./test-changes.js";

/** Whether a test passes and fails by turns on the candidate, and whether it did on the base. */
export interface Flakiness {
  isFlaky: boolean;
  wasFlaky: boolean;
}

/** How often a test is run again before its outcome is believed. */
export const RERUNS = {
  /** A failure that would be blamed on the change. */
  failure: 2,
  /** An old test that fails on the new code, and that the change has silenced as well. */
  silenced: 1,
  /** A test that may be flaky, for each outcome that it has not yet given on a tree. */
  flaky: 10,
  /** A witness, on each side; more where it or the changed code uses random numbers or the clock. */
  witness: 1,
  randomWitness: 6,
} as const;

const RANDOM_NAMES =
  /^(random|rand|urandom|randint|Intn|shuffle|getRandomValues|randomUUID|uuid4|now|Now|time_ns|hrtime|perf_counter|monotonic|getpid|pid|RANDOM)$/;

export function usesRandomness(names: readonly string[]): boolean {
  return names.some((name) => RANDOM_NAMES.test(name));
}

/** Whether an old test that fails on the new code is unchanged, passes on the candidate, and draws on chance or the clock. */
export function mayFailByChance({ changedTests }: Pick<TestComparison, "changedTests">, change: TestChange): boolean {
  const { edit, is, replacement } = change;
  if (!("failure" in change) || change.failure.kind !== "test" || !hasFailed(change.failure)) return false;
  if (!replacement?.results.every(hasPassed)) return false;
  // A new snapshot is reason enough for a new expectation.
  if (is === "changed" && ![...changedTests].every(isSource)) return false;
  return edit !== undefined && edit.before.shape === edit.after.shape && usesRandomness(edit.before.names);
}

/** The base's results for the failures that earlier passed once on the candidate, or failed once on the base. They may be flaky. */
export function onceUnconfirmed(failures: readonly Failure[], unconfirmed: readonly TestResult[]): TestResult[] {
  const ids = new Set(unconfirmed.map(({ id }) => id));
  return failures.flatMap(({ test, before }) => (before && ids.has(test.id) ? before : []));
}

/** More tests than this do not start to fail together by chance. */
const MAX_FAILING_BY_CHANCE = 5;

export function mayAllBeChance(outcomes: readonly TestOutcome[]): boolean {
  return (
    outcomes.length <= MAX_FAILING_BY_CHANCE &&
    outcomes.every(({ is, result }) => is === "failed" && result.kind === "test")
  );
}

/** The old failures that the base may have only by chance: `suspects` passed in its cached run, and others fail in a new way. */
export function doubtfulOldFailures(failures: readonly Failure[], suspects: readonly TestResult[]): Failure[] {
  const doubtful = failures.filter(
    ({ test, before }) => before && hasFailed(before) && (suspects.includes(test) || failsElsewhere(before, test)),
  );
  return doubtful.length > MAX_FAILING_BY_CHANCE ? [] : doubtful;
}

/** Either alone says little: an edit moves lines, and a message may hold a time or an address. */
function failsElsewhere(before: TestResult, now: TestResult): boolean {
  const areTests = before.kind === "test" && now.kind === "test";
  return areTests && headline(before) !== headline(now) && failingLines(before).join() !== failingLines(now).join();
}

/** A failure outside any test, or a file's crash, has no result of its own in a run where it does not happen. */
export function outcomesInRerun(run: TestRun): (test: TestResult) => TestOutcome["is"] {
  const outcomeOf = outcomesIn(run);
  const isClean = run.outcome === "finished" && !run.tests.some(hasFailed);
  return (test) => {
    if (test.kind === "exit" && isClean) return "passed";
    const { is } = outcomeOf(test);
    const isFilesCrash = test.kind === "script" && test.crashed;
    return is === "absent" && isFilesCrash && run.tests.some(({ file }) => file === test.file) ? "passed" : is;
  };
}

/** A failure that a later run of the same tree does not repeat has still happened. */
export function withFailuresOf(earlier: TestRun, run: TestRun): TestRun {
  const failures = byId({ tests: earlier.tests.filter(hasFailed) });
  return { ...run, tests: run.tests.map((test) => (hasFailed(test) ? test : (failures.get(test.id) ?? test))) };
}

export function findingAfterReruns(check: Check, failure: Failure, { isFlaky, wasFlaky }: Flakiness): Finding {
  const { test } = failure;
  if (isFlaky) return flakyFailure(check, test, wasFlaky);
  if (!wasFlaky) return failureFinding(check, failure);
  const message = `${nameFor(test)} passed in some runs before the change, and now fails in all: ${headline(test)}`;
  return aboutTest("regression", check, test, message);
}

export function flakyFailure(check: Check, test: TestResult, flakyBefore: boolean): Finding {
  if (flakyBefore)
    return aboutTest("flaky", check, test, `${nameFor(test)} passes and fails by turns, with and without the change.`, {
      effect: "note",
    });
  return aboutTest(
    "flaky",
    check,
    test,
    `${nameFor(test)} now passes and fails by turns (${headline(test)}), and did not before.`,
    {
      hint: "Remove what makes its outcome depend on chance, time or the order of the tests.",
    },
  );
}

export function flakyWitness(check: Check, test: TestResult): Finding {
  return aboutTest("flaky", check, test, `${nameFor(test)} passes and fails by turns, so it cannot show the fix.`, {
    hint: "Add a test that always fails on the old code and always passes on the new.",
  });
}
