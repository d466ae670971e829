// How long a pull request is left alone. A run that waits holds no worker.
import type { FactOf, TaskState } from "../ledger/events.js";
import type { RunState } from "../run/run-state.js";
import type { Destination } from "./destination.js";

const HOUR_MS = 3_600_000;
const LONGEST_PAUSE_POLLS = 60;
/** CI takes a moment to announce itself, and until then it looks as if there were none. */
const CI_START_POLLS = 4;

function msSince({ last }: RunState, time: string | null): number {
  return time === null ? 0 : Date.parse(last.at) - Date.parse(time);
}

export function hasWaitedTooLong(run: RunState, { follow_hours }: Destination): boolean {
  return msSince(run, run.forgeState.since) > follow_hours * HOUR_MS;
}

export function mayCiStillStart(run: RunState, { poll_seconds }: Destination): boolean {
  return msSince(run, run.forgeState.offeredAt) < CI_START_POLLS * poll_seconds * 1000;
}

/** Rests for a tenth of the time waited so far, and at least until the time that the forge has named. */
export function waitFact(
  run: RunState,
  forge: Destination,
  reason: string,
  until: string | null,
): FactOf<"run_settled"> {
  const { since, pull } = run.forgeState;
  const pollMs = forge.poll_seconds * 1000;
  const pauseMs = Math.min(Math.max(pollMs, msSince(run, since) / 10), LONGEST_PAUSE_POLLS * pollMs);
  return {
    type: "run_settled",
    state: "waiting_capacity",
    reason: pull ? `pull request #${pull.number} is open: ${reason}` : reason,
    resumes_at: new Date(Math.max(Date.parse(run.last.at) + pauseMs, until ? Date.parse(until) : 0)).toISOString(),
  };
}

/** Only the reason that `waitFact` gives tells such a wait from one for capacity, in a stored row too. */
export function waitsOnPullRequest(state: TaskState, reason: string | null): boolean {
  return state === "waiting_capacity" && /^pull request #\d+ is open: /.test(reason ?? "");
}
