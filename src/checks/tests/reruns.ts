import type { Check } from "../../core/contract.js";
import type { TestResult } from "../../core/verdict/test-run.js";
import { filesOfTests, PURPOSES, type TestsContext } from "./context.js";
import { outcomesInRerun, RERUNS } from "./rules/flakiness.js";

/** Those of the tests that give `outcome` in any of a few more runs. */
export async function rerunUntil(
  { executor }: TestsContext,
  check: Check,
  commit: string,
  purpose: string,
  tests: readonly TestResult[],
  outcome: "passed" | "failed",
  times: number,
): Promise<Set<TestResult>> {
  const seen = new Set<TestResult>();
  for (let left = tests, round = 0; round < times && left.length > 0; round++) {
    const files = filesOfTests(left);
    const run = files
      ? await executor.runTests(check, commit, purpose, { files })
      : await executor.runAll(check, commit, purpose);
    const outcomeOf = outcomesInRerun(run);
    for (const test of left) if (outcomeOf(test) === outcome) seen.add(test);
    left = left.filter((test) => !seen.has(test));
  }
  return seen;
}

export async function givingOnBase(
  context: TestsContext,
  check: Check,
  outcome: "passed" | "failed",
  tests: readonly TestResult[],
): Promise<TestResult[]> {
  const { base } = context.contract;
  return [...(await rerunUntil(context, check, base, PURPOSES.baselineAgain, tests, outcome, RERUNS.flaky))];
}

/** Those that both fail and pass there. One that never passes on its own needs other files, and is not flaky. */
export async function byTurnsOnBase(
  context: TestsContext,
  check: Check,
  tests: readonly TestResult[],
): Promise<TestResult[]> {
  return givingOnBase(context, check, "passed", await givingOnBase(context, check, "failed", tests));
}
