import { z } from "zod";
import type { Entry } from "./events.js";
import { taskExhaustion } from "./limits.js";
import { type Attempt, type RunState, runsUpTo } from "./run-state.js";

export const RemediationOutcome = z.enum(["pending", "held", "delivered", "out_of_budget", "looping", "error"]);
export type RemediationOutcome = z.infer<typeof RemediationOutcome>;

/** The start of a further run for one that gave up, or null if the task gets none. */
export function remediationOf(run: RunState, { number, verification }: Attempt): Entry | null {
  const { contract, order, last } = run;
  const isRefuted = verification?.status === "FALSIFIED" || verification?.status === "TIMED_OUT";
  const hadOne = runsUpTo(run).some(({ cause }) => cause === "remediation");
  if (!contract.remediate || order === null || number === 0 || !isRefuted || hadOne || taskExhaustion(run)) return null;
  // A hash serves as a fresh id where there is no randomness.
  return { type: "run_queued", run_id: last.hash.slice(0, run.runId.length), cause: "remediation", order, contract };
}

/** Null for any other run. */
export function remediationOutcome({ cause, state, attempts, isSuspended }: RunState): RemediationOutcome | null {
  if (cause !== "remediation") return null;
  const limit = attempts.at(-1)?.ruling?.limit;
  switch (state) {
    case "queued":
    case "running":
    case "waiting_capacity":
      return "pending";
    case "completed":
      return "delivered";
    case "failed":
      return limit === "looping" ? "looping" : "out_of_budget";
    case "waiting_human":
      return !isSuspended && attempts.at(-1)?.verification?.status === "VERIFIED" ? "held" : "error";
    case "quarantined":
    case "cancelled":
      return "error";
  }
}
