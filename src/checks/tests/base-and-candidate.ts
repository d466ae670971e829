import type { Check } from "../../core/contract.js";
import type { TestResult, TestRun } from "../../core/verdict/test-run.js";
import type { Evidence } from "../../core/verdict/verdict.js";
import { runnerNamed } from "../../runners/registry.js";
import { type BackgroundWork, canRunInParallel, inBackground } from "../background.js";
import { filesOfTests, type TestsContext } from "./context.js";
import { expectCrossRuns } from "./cross-runs.js";
import { confirmRegression, likelyFailures } from "./likely-failures.js";
import { withFailuresOf } from "./rules/flakiness.js";
import { regressionsToConfirm } from "./rules/likely-failures.js";

type CandidateOutcome = { run: TestRun } | { refuted: Evidence };

/** The share of the suite to run first, by where: in the whole run, beside it, or before it, which delays every honest change. */
const FIRST_SHARE = { within: 1, beside: 0.5, before: 0.05 };
/** A shorter run is over before another could start beside it. */
const MIN_SECONDS_TO_OVERLAP = 0.8;

/** The whole check on the base and on the candidate, side by side where that is safe, unless a part refutes it sooner. */
export async function runBaseAndCandidate(
  context: TestsContext,
  check: Check,
): Promise<{ baseRun: TestRun } & CandidateOutcome> {
  const { executor, contract } = context;
  const isSideBySide = canRunInParallel(contract, check, "whole");
  // To learn whether a cached baseline still stands takes a while, so the candidate does not wait for that.
  const last = await executor.lastBaseline(check);
  const ranFirst = last || isSideBySide ? null : await executor.baseline(check);
  const place = isSideBySide ? "beside" : runnerNamed(check.runner).ordersFiles ? "within" : "before";
  const likely = await likelyFailures(context, check, last ?? ranFirst, FIRST_SHARE[place]);

  const whole = inBackground(context, (own) => runWhole(own, check, isSideBySide ? [] : likely));
  const part = isSideBySide && likely.length > 0 ? inBackground(context, (own) => runPart(own, check, likely)) : null;
  try {
    await executor.launchesBefore(whole.result);
    if (!ranFirst && !isSideBySide && !(await executor.hasBaseline(check))) await whole.result;
    const baseRun = ranFirst ?? (await executor.baseline(check));
    return { baseRun, ...(await outcomeOf(context, check, baseRun, whole, part)) };
  } finally {
    await Promise.all([whole.cancel(), part?.cancel()]);
  }
}

async function outcomeOf(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  whole: BackgroundWork<TestRun>,
  part: BackgroundWork<TestRun> | null,
): Promise<CandidateOutcome> {
  const first = part && (await Promise.race([whole.result.then(() => null), part.result]).finally(part.cancel));
  if (first && regressionsToConfirm(baseline, first).length > 0) {
    // It has only just begun, and would slow the runs that confirm the failure.
    await whole.cancel();
    return confirmOrRunWhole(context, check, baseline, first);
  }
  if (baseline.seconds >= MIN_SECONDS_TO_OVERLAP) await expectCrossRuns(context, check, baseline);
  const run = await whole.result;
  if (!run.stoppedEarly) return { run };
  await context.executor.dropExpected();
  return confirmOrRunWhole(context, check, baseline, run);
}

async function confirmOrRunWhole(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  stopped: TestRun,
): Promise<CandidateOutcome> {
  const refuted = await confirmRegression(context, check, baseline, stopped);
  if (refuted) return { refuted };
  const run = await runWhole(context, check);
  // In a part of the suite, a test may fail only for want of the others.
  return { run: runnerNamed(check.runner).ordersFiles ? withFailuresOf(stopped, run) : run };
}

function runWhole(
  { executor, candidate, split }: TestsContext,
  check: Check,
  stopsAt: readonly TestResult[] = [],
): Promise<TestRun> {
  return executor.runAll(check, candidate.commit, "candidate", { statements: split.changedFiles, stopsAt });
}

function runPart(
  { executor, candidate, split }: TestsContext,
  check: Check,
  likely: readonly TestResult[],
): Promise<TestRun> {
  const options = { files: filesOfTests(likely), stopsAt: likely, statements: split.changedFiles };
  return executor.narrowedTo(likely).runTests(check, candidate.commit, "the tests most likely to fail", options);
}
