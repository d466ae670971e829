import type { Check } from "../../core/contract.js";
import type { TestRun } from "../../core/verdict/test-run.js";
import type { Evidence } from "../../core/verdict/verdict.js";
import { canRunInParallel, inBackground } from "../background.js";
import type { TestsContext } from "./context.js";
import { runLikelyFailures } from "./likely-failures.js";
import { watchedIn } from "./probes/exercise.js";
import { filesToWatch } from "./watching.js";

/** The whole check on the base and on the candidate, side by side where that is safe, unless a part refutes it sooner. */
export async function firstRuns(
  context: TestsContext,
  check: Check,
): Promise<{ cached: TestRun; run: TestRun } | { refuted: Evidence }> {
  const { contract, candidate } = context;
  const whole = ({ executor }: TestsContext): Promise<TestRun> =>
    executor.whole(check, candidate.commit, "candidate", {
      watch: watchedIn(context),
      statements: filesToWatch(context),
    });
  const early = canRunInParallel(contract, check) ? inBackground(context, whole) : null;
  try {
    const cached = await context.executor.baseline(check);
    // After a baseline that has just run beside it, the candidate's run is all but over.
    const refuted =
      early && !cached.cached ? null : await runLikelyFailures(context, check, cached, early ? "beside" : "before");
    return refuted ? { refuted } : { cached, run: await (early?.result ?? whole(context)) };
  } finally {
    await early?.drop();
  }
}
