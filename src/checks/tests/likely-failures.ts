import type { Check } from "../../core/contract.js";
import { summarise, type TestResult, type TestRun } from "../../core/verdict/test-run.js";
import type { Evidence } from "../../core/verdict/verdict.js";
import { runnerNamed } from "../../runners/registry.js";
import { classifyFailures } from "./classify-failures.js";
import type { TestsContext } from "./context.js";
import { leadsFor } from "./leads.js";
import { isLong, likelyToFail, type NewFailure } from "./rules/likely-failures.js";

/** The tests to run first, up to a share of the suite. There are none where that would not pay. */
export async function likelyFailures(
  context: TestsContext,
  check: Check,
  baseline: TestRun | null,
  share: number,
): Promise<TestResult[]> {
  const { language, canNarrow, isSlowToStart = false } = runnerNamed(check.runner);
  // An oracle's failure counts without a second run, and a part of a suite can fail where the whole does not.
  if (check.origin === "oracle" || !baseline || !isLong(baseline, isSlowToStart)) return [];
  if (!language || canNarrow?.(check.command) === false) return [];
  return likelyToFail(baseline, await leadsFor(context, check), share);
}

/** The evidence, if a regression in this part of the suite is confirmed as any other would be. With null, the whole must run. */
export async function confirmRegression(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  run: TestRun,
  broken: readonly NewFailure[],
): Promise<Evidence | null> {
  if (broken.length === 0) return null;

  // The base must pass the same few tests on their own, now, or they fail only because they run alone.
  const only = broken.map(({ before }) => before);
  const { findings } = await classifyFailures(
    { ...context, executor: context.executor.narrowedTo(only) },
    check,
    { ...baseline, cached: true, tests: only },
    { ...run, tests: broken.map(({ test }) => test) },
    { extent: "part" },
  );
  const regressions = findings.filter(({ rule }) => rule === "regression");
  if (regressions.length === 0) return null;
  const not_checked = [`The rest of "${check.name}": it was stopped at the first confirmed failure.`];
  return { checks: [summarise(check.name, run)], findings: regressions, not_checked };
}
