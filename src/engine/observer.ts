import type { CheckObserver } from "../core/ports/judge.js";
import type { StepContext } from "./ports.js";

/** Writes each run of a check to the ledger as it starts and ends. */
export function recordingObserver(
  place: { attempt: number; lane?: number },
  { record, store }: StepContext,
): CheckObserver {
  return {
    started: (name, purpose) => record({ type: "check_started", ...place, name, purpose }),
    finished: async (summary, purpose, run) =>
      record({
        type: "check_finished",
        ...place,
        purpose,
        ...summary,
        exit_code: run.exitCode ?? null,
        cached: run.cached,
        log: await store.putBlob(run.log),
      }),
  };
}
