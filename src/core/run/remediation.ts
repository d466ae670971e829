import { z } from "zod";
import { ANY_AGENT } from "../contract.js";
import type { Entry } from "../ledger/events.js";
import { furtherRunId } from "./continuation.js";
import { taskLimitReached } from "./limits.js";
import { type Attempt, type RunState, runsUpTo } from "./run-state.js";

export const RemediationOutcome = z.enum(["pending", "held", "delivered", "out_of_budget", "looping", "error"]);
export type RemediationOutcome = z.infer<typeof RemediationOutcome>;

/** The start of a further run for one that gave up, or null if the task gets none. */
export function remediationOf(run: RunState, { number, verification }: Attempt): Entry | null {
  const isRefuted = verification?.status === "FALSIFIED" || verification?.status === "TIMED_OUT";
  return number > 0 && isRefuted && run.cause !== "restore" ? remediationRun(run) : null;
}

/** Null if the task may have none, or has had one. */
export function remediationRun(run: RunState): Entry | null {
  const { contract, order } = run;
  const hadOne = runsUpTo(run).some(({ cause }) => cause === "remediation");
  if (!contract.remediate || order === null || hadOne || taskLimitReached(run)) return null;
  const draft = contract.advisory ? { ...contract, advisory: false, agent: ANY_AGENT } : contract;
  return { type: "run_queued", run_id: furtherRunId(run), cause: "remediation", order, contract: draft };
}

function remediates({ cause, before }: RunState): boolean {
  return cause === "remediation" || (cause === "rebase" && before !== null && remediates(before));
}

/** Null for any other run. */
export function remediationOutcome(run: RunState): RemediationOutcome | null {
  const { state, attempts, isSuspended, forgeState } = run;
  // The run that its change was rebased into has the outcome, or the store that it was moved to.
  const wentOn = state === "cancelled" && (forgeState.rebased?.carried || run.last.type === "task_moved");
  if (!remediates(run) || wentOn) return null;
  const limit = attempts.at(-1)?.gateDecision?.limit;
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
