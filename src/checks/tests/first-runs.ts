import type { Check } from "../../core/contract.js";
import type { TestRun } from "../../core/verdict/test-run.js";
import type { Evidence } from "../../core/verdict/verdict.js";
import { ahead, runsBeside } from "../background.js";
import type { Matter } from "./context.js";
import { scout } from "./likely-failures.js";
import { watchedIn } from "./probes/exercise.js";

/** The whole check on the base and on the candidate, side by side where that is safe, unless a part refutes it sooner. */
export async function firstRuns(
  matter: Matter,
  check: Check,
): Promise<{ cached: TestRun; run: TestRun } | { refuted: Evidence }> {
  const { contract, candidate } = matter;
  const whole = ({ bench }: Matter): Promise<TestRun> =>
    bench.whole(check, candidate.commit, "candidate", watchedIn(matter));
  const early = runsBeside(contract, check) ? ahead(matter, whole) : null;
  try {
    const cached = await matter.bench.baseline(check);
    // After a baseline that has just run beside it, the candidate's run is all but over.
    const refuted = early && !cached.cached ? null : await scout(matter, check, cached, early ? "beside" : "before");
    return refuted ? { refuted } : { cached, run: await (early?.result ?? whole(matter)) };
  } finally {
    await early?.drop();
  }
}
