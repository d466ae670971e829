import type { Check } from "../../core/contract.js";
import type { TestResult, TestRun } from "../../core/verdict/test-run.js";
import { filesOfTests, PURPOSES, type TestsContext } from "./context.js";
import { outcomesInRerun, RERUNS, usesRandomness } from "./rules/flakiness.js";
import { testSourceOf } from "./rules/suite.js";
import { outlinesAt } from "./split-change.js";

const MAX_FILES_READ = 20;

type Outcome = "passed" | "failed";

/** What a rerun takes: only the tests that it is about, their files, or the whole check. */
export type Scope = "tests" | "files" | "check";

export interface Reruns {
  commit: string;
  purpose: string;
  times: number;
  scope?: Scope;
}

/** Those of the tests that give `outcome` in any of a few more runs. */
export async function rerunUntil(
  context: TestsContext,
  check: Check,
  outcome: Outcome,
  tests: readonly TestResult[],
  reruns: Reruns,
): Promise<Set<TestResult>> {
  const seen = new Set<TestResult>();
  for (let left = tests, round = 0; round < reruns.times && left.length > 0; round++) {
    const outcomeOf = outcomesInRerun(await rerun(context, check, left, reruns));
    for (const test of left) if (outcomeOf(test) === outcome) seen.add(test);
    left = left.filter((test) => !seen.has(test));
  }
  return seen;
}

function rerun(
  { executor }: TestsContext,
  check: Check,
  tests: readonly TestResult[],
  { commit, purpose, scope = "files" }: Reruns,
): Promise<TestRun> {
  const files = filesOfTests(tests);
  if (!files) return executor.runAll(check, commit, purpose);
  if (scope === "check") return executor.runTests(check, commit, purpose);
  return (scope === "tests" ? executor.narrowedTo(tests) : executor).runTests(check, commit, purpose, { files });
}

export async function givingOnBase(
  context: TestsContext,
  check: Check,
  outcome: Outcome,
  tests: readonly TestResult[],
  scope: Scope = "files",
): Promise<TestResult[]> {
  const reruns = { commit: context.contract.base, purpose: PURPOSES.baselineAgain, times: RERUNS.flaky, scope };
  return [...(await rerunUntil(context, check, outcome, tests, reruns))];
}

/** Those that both fail and pass there. One that never passes on its own needs other files, and is not flaky. */
export async function byTurnsOnBase(
  context: TestsContext,
  check: Check,
  tests: readonly TestResult[],
): Promise<TestResult[]> {
  return givingOnBase(context, check, "passed", await givingOnBase(context, check, "failed", tests));
}

/** Those of a commit's tests that draw on chance or the clock, and so deserve more reruns. */
export async function usingRandomness(
  { split }: TestsContext,
  commit: string,
  tests: readonly TestResult[],
): Promise<TestResult[]> {
  const outlines = await outlinesAt(split, commit, (filesOfTests(tests) ?? []).slice(0, MAX_FILES_READ));
  return tests.filter((test) => usesRandomness(testSourceOf(test, { outlines })?.names ?? []));
}
