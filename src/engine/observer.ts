import type { CheckObserver } from "../core/ports/judge.js";
import { summarise } from "../core/verdict/test-run.js";
import type { StepContext } from "./ports.js";

/** Writes each run of a check to the ledger as it starts and ends. */
export function recordingObserver(
  place: { attempt: number; lane?: number },
  { record, store }: StepContext,
): CheckObserver {
  return {
    started: (name, purpose) => record({ type: "check_started", ...place, name, purpose }),
    finished: async (name, purpose, run, dropped) =>
      record({
        type: "check_finished",
        ...place,
        purpose,
        ...summarise(name, run),
        ...(dropped && { status: "skipped", tests: null }),
        exit_code: run.exitCode ?? null,
        cached: run.cached,
        log: await store.putBlob(run.log),
      }),
  };
}
