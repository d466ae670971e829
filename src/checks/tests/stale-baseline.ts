// A cached baseline may date from a day when a service was down, or up.
import type { Check } from "../../core/contract.js";
import { hasFailed, type TestResult, type TestRun } from "../../core/verdict/test-run.js";
import type { Extent } from "../background.js";
import { filesOfTests, PURPOSES, type TestsContext } from "./context.js";
import { rerunUntil } from "./reruns.js";
import { contradicts, isPartial } from "./rules/order.js";
import type { StaleResults } from "./rules/stale-results.js";
import { overlaid } from "./rules/suite.js";

/** What fails in a cached baseline will probably fail on the candidate too, and then be run again on the base. */
export function expectOldFailures({ executor, contract }: TestsContext, check: Check, baseRun: TestRun): void {
  const files = filesOfTests(baseRun.tests.filter(hasFailed));
  if (baseRun.cached && check.origin !== "oracle" && files?.length)
    executor.expect(check, contract.base, PURPOSES.baselineAgain, { files });
}

/** Starts to ask the base about these results, where that is safe beside other runs. */
export function expectOnBase({ executor, contract }: TestsContext, check: Check, stale: StaleResults): void {
  const files = filesOfTests(stale.tests);
  const own = stale.areTriedAlone ? executor.narrowedTo(stale.tests) : executor;
  if (files?.length) own.expect(check, contract.base, PURPOSES.baselineAgain, { files });
}

export async function passAloneOnBase(
  context: TestsContext,
  check: Check,
  { tests, areTriedAlone }: StaleResults,
): Promise<boolean> {
  if (!areTriedAlone || !filesOfTests(tests)) return false;
  const once = { commit: context.contract.base, purpose: PURPOSES.baselineAgain, times: 1, scope: "tests" } as const;
  return (await rerunUntil(context, check, "passed", tests, once)).size === tests.length;
}

export interface RefreshedBaseline {
  baseline: TestRun;
  /** What failed when the files were run again. The whole baseline may have passed it after that. */
  failed: TestResult[];
}

/** The baseline as it is now, with the files of the stale results run again. */
export async function refreshBaseline(
  { executor, contract }: TestsContext,
  check: Check,
  baseRun: TestRun,
  { tests }: StaleResults,
  extent: Extent,
): Promise<RefreshedBaseline> {
  if (tests.length === 0) return { baseline: baseRun, failed: [] };
  const files = filesOfTests(tests);
  const part = files && (await executor.runTests(check, contract.base, PURPOSES.baselineAgain, { files }));
  const failed = part?.tests.filter(hasFailed) ?? [];
  const mayDependOnOthers = part && extent === "whole" && isPartial(files, baseRun) && contradicts(part, baseRun);
  if (part && !mayDependOnOthers)
    return { baseline: part.outcome === "finished" ? overlaid(baseRun, part, files) : baseRun, failed };
  const whole = await executor.baseline(check, { fresh: true });
  return { baseline: whole.outcome === "finished" ? whole : baseRun, failed };
}
