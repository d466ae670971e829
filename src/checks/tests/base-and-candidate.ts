import type { Check } from "../../core/contract.js";
import type { TestRun } from "../../core/verdict/test-run.js";
import type { Evidence } from "../../core/verdict/verdict.js";
import { canRunInParallel, inBackground } from "../background.js";
import type { TestsContext } from "./context.js";
import { runLikelyFailures } from "./likely-failures.js";

/** The whole check on the base and on the candidate, side by side where that is safe, unless a part refutes it sooner. */
export async function runBaseAndCandidate(
  context: TestsContext,
  check: Check,
): Promise<{ baseRun: TestRun; run: TestRun } | { refuted: Evidence }> {
  const { contract, candidate } = context;
  const whole = ({ executor }: TestsContext): Promise<TestRun> =>
    executor.runAll(check, candidate.commit, "candidate", { statements: context.split.changedFiles });
  const isSideBySide = canRunInParallel(contract, check, "whole");
  let started = isSideBySide ? inBackground(context, whole) : null;
  try {
    const baseRun = await context.executor.baseline(check);
    // If the baseline has just run in parallel, the candidate's run is nearly over, and a partial run would save nothing.
    if (started && !baseRun.cached) return { baseRun, run: await started.result };
    if (canRunInParallel(contract, check, "part")) started ??= inBackground(context, whole);
    const refuted = await runLikelyFailures(context, check, baseRun, isSideBySide);
    return refuted ? { refuted } : { baseRun, run: await (started?.result ?? whole(context)) };
  } finally {
    await started?.cancel();
  }
}
