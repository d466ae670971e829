import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import type { TestResult, TestRun } from "../../core/verdict/test-run.js";
import type { Extent } from "../background.js";
import { filesOfTests, PURPOSES, type TestsContext } from "./context.js";
import { byTurnsOnBase, givingOnBase, rerunUntil, type Scope, usingRandomness } from "./reruns.js";
import type { Failure } from "./rules/failures.js";
import { type Flakiness, onceUnconfirmed, RERUNS } from "./rules/flakiness.js";
import { isPartial } from "./rules/order.js";

export interface AboutRun {
  /** How much of the check it covers. A run of a few files never overrules a whole one. */
  extent: Extent;
  /** The tests that failed in an earlier run of either side, which later runs did not bear out. */
  unconfirmed: readonly TestResult[];
}

/** What the first reruns of a run's failures showed. */
interface FirstReruns extends AboutRun {
  /** Whether they left out the other tests of their files. */
  isNarrowed: boolean;
  /** The failures that the base does not have. */
  suspects: readonly Failure[];
  /** Those of the suspects that passed in a rerun. */
  passed: ReadonlySet<TestResult>;
  /** The failures that the base has too, but perhaps only by chance. */
  old: readonly Failure[];
}

/** Finds out, with more runs, which failing tests pass and fail by turns on each side. */
export async function findFlaky(
  context: TestsContext,
  check: Check,
  run: TestRun,
  reruns: FirstReruns,
): Promise<(test: TestResult) => Flakiness> {
  const { suspects, old } = reruns;
  const onBase = [
    ...(await flakyOnBase(context, check, reruns)),
    ...(await givingOnBase(context, check, "passed", resultsOnBase(old))),
  ];
  const wereFlaky = [...suspects, ...old].flatMap(({ test, before }) =>
    before && onBase.includes(before) ? test : [],
  );
  const areFlaky = await flakyOnCandidate(context, check, run, reruns, wereFlaky);
  return (test) => ({ isFlaky: areFlaky.includes(test), wasFlaky: wereFlaky.includes(test) });
}

/** The candidate's failing tests that also pass there. Those that were flaky on the base get more runs to do so. */
async function flakyOnCandidate(
  context: TestsContext,
  check: Check,
  run: TestRun,
  { extent, isNarrowed, passed }: FirstReruns,
  wereFlaky: readonly TestResult[],
): Promise<TestResult[]> {
  const passingAgain = async (tests: readonly TestResult[], times: number, scope: Scope): Promise<TestResult[]> => {
    const again = { commit: context.candidate.commit, purpose: PURPOSES.candidateAgain, times, scope };
    return [...(await rerunUntil(context, check, "passed", tests, again))];
  };
  // A change can break for good a test that was flaky, so that must pass here too.
  const left = wereFlaky.filter((test) => !passed.has(test));
  const passing = [...passed, ...(await passingAgain(left, RERUNS.flaky, "files"))];
  // One that passes on its own may still fail every time after the others.
  const apart = passing.filter((test) => extent === "whole" && (isNarrowed || isPartial(filesOfTests([test]), run)));
  const passedSoon = await passingAgain(apart, RERUNS.failure, "check");
  const retried = apart.filter((test) => wereFlaky.includes(test) && !passedSoon.includes(test));
  const passedLate = await passingAgain(retried, RERUNS.flaky - RERUNS.failure, "check");
  return [...passing.filter((test) => !apart.includes(test)), ...passedSoon, ...passedLate];
}

/** The base's results for those suspects that pass and fail by turns there. */
async function flakyOnBase(
  context: TestsContext,
  check: Check,
  { extent, unconfirmed, isNarrowed, suspects, passed }: FirstReruns,
): Promise<TestResult[]> {
  const steady = suspects.filter(({ test }) => !passed.has(test));
  const random = await usingRandomness(context, context.contract.base, resultsOnBase(steady));
  const mayBeFlaky = unique([...onceUnconfirmed(steady, unconfirmed), ...random]);
  // Of a part, only what fails every time is asked.
  if (extent === "part") return byTurnsOnBase(context, check, mayBeFlaky);
  // These failed without the rest of their files, so the base is first asked in the same quick way.
  const doubted = isNarrowed ? await givingOnBase(context, check, "failed", mayBeFlaky, "tests") : mayBeFlaky;
  return byTurnsOnBase(context, check, [...doubted, ...resultsOnBase(suspects.filter(({ test }) => passed.has(test)))]);
}

function resultsOnBase(failures: readonly Failure[]): TestResult[] {
  return failures.flatMap(({ before }) => before ?? []);
}
