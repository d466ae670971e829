import type { Check } from "../../core/contract.js";
import type { TestResult, TestRun } from "../../core/verdict/test-run.js";
import type { Evidence } from "../../core/verdict/verdict.js";
import { runnerNamed } from "../../runners/registry.js";
import { type BackgroundWork, canRunInParallel, inBackground } from "../background.js";
import { filesOfTests, type TestsContext } from "./context.js";
import { expectCrossRuns } from "./cross-runs.js";
import { confirmRegression, likelyFailures } from "./likely-failures.js";
import { withFailuresOf } from "./rules/flakiness.js";

type CandidateOutcome = { run: TestRun } | { refuted: Evidence };

/** The share of the suite to run first, by where: in the whole run, beside it, or before it, which delays every honest change. */
const FIRST_SHARE = { within: 1, beside: 0.5, before: 0.1 };
/** A shorter run is over before another could start beside it. */
const MIN_SECONDS_TO_OVERLAP = 1.5;

/** The whole check on the base and on the candidate, side by side where that is safe, unless a part refutes it sooner. */
export async function runBaseAndCandidate(
  context: TestsContext,
  check: Check,
): Promise<{ baseRun: TestRun } & CandidateOutcome> {
  const isSideBySide = canRunInParallel(context.contract, check, "whole");
  const started = isSideBySide ? inBackground(context, (own) => runWhole(own, check)) : null;
  try {
    const baseRun = await context.executor.baseline(check);
    if (!started) return { baseRun, ...(await likelyFailuresFirst(context, check, baseRun)) };
    // If the baseline has just run in parallel, the candidate's run is nearly over, and a partial run would save nothing.
    if (!baseRun.cached) return { baseRun, run: await started.result };
    const refuted = await refuteBeside(context, check, baseRun, started);
    if (refuted) return { baseRun, refuted };
    if (baseRun.seconds >= MIN_SECONDS_TO_OVERLAP) await expectCrossRuns(context, check, baseRun);
    return { baseRun, run: await started.result };
  } finally {
    await started?.cancel();
  }
}

function runWhole(
  { executor, candidate, split }: TestsContext,
  check: Check,
  stopsAt: readonly TestResult[] = [],
): Promise<TestRun> {
  return executor.runAll(check, candidate.commit, "candidate", { statements: split.changedFiles, stopsAt });
}

function runPart({ executor, candidate }: TestsContext, check: Check, likely: readonly TestResult[]): Promise<TestRun> {
  const options = { files: filesOfTests(likely), stopsAt: likely };
  return executor.runTests(check, candidate.commit, "the tests most likely to fail", options);
}

/** Where no core is spare: at the start of the whole run if the runner can order it, or else in a run of their own. */
async function likelyFailuresFirst(context: TestsContext, check: Check, baseline: TestRun): Promise<CandidateOutcome> {
  const { ordersFiles } = runnerNamed(check.runner);
  const likely = await likelyFailures(context, check, baseline, FIRST_SHARE[ordersFiles ? "within" : "before"]);
  if (likely.length === 0) return { run: await runWhole(context, check) };
  const first = await (ordersFiles ? runWhole : runPart)(context, check, likely);
  if (ordersFiles && !first.stoppedEarly) return { run: first };
  const refuted = await confirmRegression(context, check, baseline, first);
  if (refuted) return { refuted };
  const run = await runWhole(context, check);
  // In a part of the suite, a test may fail only for want of the others.
  return { run: ordersFiles ? withFailuresOf(first, run) : run };
}

/** Runs the likely failures on a spare core, for as long as the whole run has not ended. */
async function refuteBeside(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  whole: BackgroundWork<TestRun>,
): Promise<Evidence | null> {
  const likely = await likelyFailures(context, check, baseline, FIRST_SHARE.beside);
  if (likely.length === 0) return null;
  const part = inBackground(context, (own) => runPart(own, check, likely));
  const first = await Promise.race([part.result, whole.result.then(() => null)]).finally(part.cancel);
  return first && confirmRegression(context, check, baseline, first);
}
