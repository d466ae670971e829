import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import type { TestResult, TestRun } from "../../core/verdict/test-run.js";
import type { Extent } from "../background.js";
import { filesOfTests, PURPOSES, type TestsContext } from "./context.js";
import { byTurnsOnBase, givingOnBase, rerunUntil } from "./reruns.js";
import type { Failure } from "./rules/failures.js";
import { type Flakiness, onceUnconfirmed, RERUNS, usesRandomness } from "./rules/flakiness.js";
import { isPartial } from "./rules/order.js";
import { outcomesIn, testSourceOf } from "./rules/suite.js";
import { outlinesAt } from "./split-change.js";

const MAX_FILES_READ = 20;

export interface AboutRun {
  /** How much of the check it covers. A run of a few files never overrules a whole one. */
  extent: Extent;
  /** The tests that failed in an earlier run of the candidate, and whose reruns showed no regression. */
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
  const { extent, isNarrowed, suspects, passed, old } = reruns;
  const onBase = [
    ...(await flakyOnBase(context, check, reruns)),
    ...(await givingOnBase(context, check, "passed", resultsOnBase(old))),
  ];
  const wereFlaky = [...suspects, ...old].flatMap(({ test, before }) =>
    before && onBase.includes(before) ? test : [],
  );
  // A change can break for good a test that was flaky, so that must pass here too.
  const [{ commit }, left] = [context.candidate, wereFlaky.filter((test) => !passed.has(test))];
  const passedLate = await rerunUntil(context, check, commit, PURPOSES.candidateAgain, left, "passed", RERUNS.flaky);
  // One that passes on its own may still fail every time after the others.
  const passing = [...passed, ...passedLate];
  const apart = passing.filter((test) => extent === "whole" && (isNarrowed || isPartial(filesOfTests([test]), run)));
  const steady = await failingInWholeRuns(context, check, apart, (test) =>
    wereFlaky.includes(test) ? RERUNS.flaky : RERUNS.failure,
  );
  return (test) => ({ isFlaky: passing.includes(test) && !steady.includes(test), wasFlaky: wereFlaky.includes(test) });
}

/** The base's results for those suspects that pass and fail by turns there. */
async function flakyOnBase(
  context: TestsContext,
  check: Check,
  { extent, unconfirmed, isNarrowed, suspects, passed }: FirstReruns,
): Promise<TestResult[]> {
  const steady = suspects.filter(({ test }) => !passed.has(test));
  const mayBeFlaky = unique([...onceUnconfirmed(steady, unconfirmed), ...(await usingRandomness(context, steady))]);
  // Of a part, only what fails every time is asked.
  if (extent === "part") return byTurnsOnBase(context, check, mayBeFlaky);
  // These failed without the rest of their files, so the base is first asked in the same quick way.
  const doubted = isNarrowed
    ? await givingOnBase({ ...context, executor: context.executor.narrowedTo(mayBeFlaky) }, check, "failed", mayBeFlaky)
    : mayBeFlaky;
  return byTurnsOnBase(context, check, [...doubted, ...resultsOnBase(suspects.filter(({ test }) => passed.has(test)))]);
}

/** The base's results for those of the tests that draw on chance or the clock. */
async function usingRandomness({ split, contract }: TestsContext, failures: readonly Failure[]): Promise<TestResult[]> {
  const files = (filesOfTests(failures.map(({ test }) => test)) ?? []).slice(0, MAX_FILES_READ);
  const outlines = await outlinesAt(split, contract.base, files);
  return resultsOnBase(failures).filter((test) => usesRandomness(testSourceOf(test, { outlines })?.names ?? []));
}

/** Those of the tests that fail in each of a few more runs of the whole candidate. */
async function failingInWholeRuns(
  { executor, candidate }: TestsContext,
  check: Check,
  tests: readonly TestResult[],
  timesFor: (test: TestResult) => number,
): Promise<readonly TestResult[]> {
  let left = tests;
  for (let round = 0; left.some((test) => round < timesFor(test)); round++) {
    const outcomeOf = outcomesIn(await executor.runTests(check, candidate.commit, PURPOSES.candidateAgain));
    left = left.filter((test) => outcomeOf(test).result?.status === "failed");
  }
  return left;
}

function resultsOnBase(failures: readonly Failure[]): TestResult[] {
  return failures.flatMap(({ before }) => before ?? []);
}
