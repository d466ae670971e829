// A cached baseline may date from a day when a service was down, or up.
import type { Check } from "../../core/contract.js";
import { hasFailed, hasPassed, type TestResult, type TestRun } from "../../core/verdict/test-run.js";
import type { Extent } from "../background.js";
import { filesOfTests, PURPOSES, type TestsContext } from "./context.js";
import { failuresAgainst } from "./rules/failures.js";
import { contradicts, isPartial, leavesOutOthers } from "./rules/order.js";
import { outcomesIn, overlaid } from "./rules/suite.js";

/** What fails in a cached baseline will probably fail on the candidate too, and then be run again on the base. */
export function expectOldFailures({ executor, contract }: TestsContext, check: Check, baseRun: TestRun): void {
  const files = filesOfTests(baseRun.tests.filter(hasFailed));
  if (baseRun.cached && check.origin !== "oracle" && files?.length)
    executor.expect(check, contract.base, PURPOSES.baselineAgain, { files });
}

/**
 * Starts to ask the base again about what differs in the candidate's run, where that is safe beside other runs.
 * The function that it returns takes the failures that passed in the candidate's reruns, and gives the baseline as it is now.
 */
export function refreshBaseline(
  context: TestsContext,
  check: Check,
  baseRun: TestRun,
  run: TestRun,
  { extent, isNarrowed }: { extent: Extent; isNarrowed: boolean },
): (passedAgain: ReadonlySet<TestResult>) => Promise<TestRun> {
  const stale = staleIn(baseRun, run);
  if (stale.length === 0) return async () => baseRun;
  const { base } = context.contract;
  const files = filesOfTests(stale);
  const now = outcomesIn(run);
  const areNewFailures = stale.every((test) => hasPassed(test) && now(test).is !== "skipped");
  const areAlone = isNarrowed && areNewFailures && leavesOutOthers(stale, baseRun);
  const executor = areAlone ? context.executor.narrowedTo(stale) : context.executor;
  if (files) executor.expect(check, base, PURPOSES.baselineAgain, { files });
  return async (passedAgain) => {
    // To pass alone on the base says something only of a test that fails alone on the candidate.
    if (files && areAlone && passedAgain.size === 0) {
      const outcomeOf = outcomesIn(await executor.runTests(check, base, PURPOSES.baselineAgain, { files }));
      if (stale.every((test) => outcomeOf(test).is === "passed")) return baseRun;
    }
    return withFilesRunAgain(context, check, baseRun, files, extent);
  };
}

function staleIn(baseRun: TestRun, run: TestRun): TestResult[] {
  if (!baseRun.cached) return [];
  const now = outcomesIn(run);
  const newlySkipped = baseRun.tests.filter((test) => hasPassed(test) && now(test).is === "skipped");
  const known = [...failuresAgainst(baseRun, run).flatMap(({ before }) => before ?? []), ...newlySkipped];
  return known.length > 0 ? [...known, ...run.tests.filter(({ kind }) => kind === "exit")] : [];
}

async function withFilesRunAgain(
  { executor, contract }: TestsContext,
  check: Check,
  baseRun: TestRun,
  files: string[] | null,
  extent: Extent,
): Promise<TestRun> {
  const part = files && (await executor.runTests(check, contract.base, PURPOSES.baselineAgain, { files }));
  const mayDependOnOthers = part && extent === "whole" && isPartial(files, baseRun) && contradicts(part, baseRun);
  if (part && !mayDependOnOthers) return part.outcome === "finished" ? overlaid(baseRun, part, files) : baseRun;
  const whole = await executor.baseline(check, { fresh: true });
  return whole.outcome === "finished" ? whole : baseRun;
}
