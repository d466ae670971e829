import type { Check } from "../../core/contract.js";
import type { TestResult, TestRun } from "../../core/verdict/test-run.js";
import type { Evidence } from "../../core/verdict/verdict.js";
import { runnerNamed } from "../../runners/registry.js";
import { type BackgroundWork, canRunInParallel, inBackground, isIsolated } from "../background.js";
import { filesOfTests, type TestsContext } from "./context.js";
import { expectCrossRuns } from "./cross-runs.js";
import { confirmRegression, likelyFailures } from "./likely-failures.js";
import { expectWitnessRuns } from "./probes/witnesses.js";
import { withFailuresOf } from "./rules/flakiness.js";
import { failuresToConfirm, showsRegression } from "./rules/likely-failures.js";
import { expectOldFailures } from "./stale-baseline.js";

export interface CandidateRun {
  run: TestRun;
  /** The tests that stopped an earlier run, and whose reruns then showed no regression. */
  unconfirmed?: readonly TestResult[];
}

type CandidateOutcome = CandidateRun | { refuted: Evidence };

/** The share of the suite to run first: in the whole run, on a spare core, or at the cost of every honest change. */
const FIRST_SHARE = { within: 1, onSpareCore: 0.5, otherwise: 0.05 };
/** A shorter run is over before another could start beside it. */
const MIN_SECONDS_TO_OVERLAP = 0.8;

/** Where the tests that are most likely to fail are run: at the start of the whole run, or in a run of their own. */
type Place = "within" | "beside" | "before";

/** The whole check on the base and on the candidate, side by side where that is safe, unless a part refutes it sooner. */
export async function runBaseAndCandidate(
  context: TestsContext,
  check: Check,
): Promise<{ baseRun: TestRun } & CandidateOutcome> {
  const { executor, contract } = context;
  const hasSpareCore = canRunInParallel(contract, check, "whole");
  // To learn whether a cached baseline still stands takes a while, and an isolated candidate need not wait for that.
  const lastBaseline = isIsolated(contract, check) ? await executor.lastBaseline(check) : null;
  const knownBaseline = lastBaseline || hasSpareCore ? null : await executor.baseline(check);
  const place = placeFor(context, check);
  const share = FIRST_SHARE[place === "within" ? place : hasSpareCore ? "onSpareCore" : "otherwise"];
  const likely = await likelyFailures(context, check, lastBaseline ?? knownBaseline, share);

  const hasPart = likely.length > 0 && place !== "within";
  const whole = hasPart && place === "before" ? null : startWhole(context, check, hasPart ? [] : likely);
  const part = hasPart ? inBackground(context, (own) => runPart(own, check, likely)) : null;
  const started = [whole, part].filter((work) => work !== null);
  const firstToEnd = Promise.race(started.map((work) => Promise.allSettled([work.result]).then(() => work)));
  try {
    await executor.launches.next(firstToEnd);
    // Without a spare core, a baseline that must run again waits its turn.
    if (!knownBaseline && !hasSpareCore && !(await executor.hasBaseline(check))) await (whole ?? part)?.result;
    const baseRun = knownBaseline ?? (await executor.baseline(check));
    if (part && (await firstToEnd) === part && showsRegression(likely, await part.result)) {
      // It would slow the runs that confirm the failure.
      await whole?.cancel();
      return { baseRun, ...(await confirmOrRunWhole(context, check, baseRun, await part.result)) };
    }
    await part?.cancel();
    return { baseRun, ...(await outcomeOf(context, check, baseRun, whole ?? startWhole(context, check, []))) };
  } finally {
    await Promise.all(started.map((work) => work.cancel()));
  }
}

/** A runner that is slow to start would keep the whole run waiting for too long. */
function placeFor({ contract }: TestsContext, check: Check): Place {
  const { ordersFiles, isSlowToStart } = runnerNamed(check.runner);
  if (ordersFiles) return "within";
  return canRunInParallel(contract, check, isSlowToStart ? "part" : "whole") ? "beside" : "before";
}

function startWhole(context: TestsContext, check: Check, stopsAt: readonly TestResult[]): BackgroundWork<TestRun> {
  return inBackground(context, (own) => runWhole(own, check, stopsAt));
}

async function outcomeOf(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  whole: BackgroundWork<TestRun>,
): Promise<CandidateOutcome> {
  try {
    if (baseline.seconds >= MIN_SECONDS_TO_OVERLAP) await expectLaterRuns(context, check, baseline, whole.result);
    const run = await whole.result;
    if (!run.stoppedEarly) return { run };
    await context.executor.dropExpected();
    return await confirmOrRunWhole(context, check, baseline, run);
  } finally {
    await whole.cancel();
  }
}

/** While the whole run goes on, starts those that will probably follow it. */
async function expectLaterRuns(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  whole: Promise<TestRun>,
): Promise<void> {
  expectOldFailures(context, check, baseline);
  const onOldCode = await new Promise<TestRun | null>((resolve, reject) => {
    expectCrossRuns(context, check, baseline, resolve)
      .then(() => whole)
      .then(() => resolve(null), reject);
  });
  if (onOldCode) await expectWitnessRuns(context, check, baseline, onOldCode);
}

async function confirmOrRunWhole(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  stopped: TestRun,
): Promise<CandidateOutcome> {
  const broken = failuresToConfirm(baseline, stopped);
  const refuted = await confirmRegression(context, check, baseline, stopped, broken);
  if (refuted) return { refuted };
  const run = await runWhole(context, check);
  return {
    // In a part of the suite, a test may fail only for want of the others.
    run: runnerNamed(check.runner).ordersFiles ? withFailuresOf(stopped, run) : run,
    unconfirmed: broken.map(({ test }) => test),
  };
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
