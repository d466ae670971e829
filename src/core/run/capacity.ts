import type { FactOf } from "../ledger/events.js";
import type { Attempt, RunState } from "./run-state.js";

const MINUTE_MS = 60_000;
const LONGEST_BACK_OFF_MS = 60 * MINUTE_MS;
/** No provider's window is longer than a week, so a later time is a mistake. */
const LONGEST_WAIT_MS = 8 * 24 * 60 * MINUTE_MS;
export const MAX_WAITS = 30;

/** Waits until the provider's reset time or, where it named none, twice as long as the last time. */
export function waitFor(run: RunState, { report, review, agent }: Attempt): FactOf<"run_settled" | "run_suspended"> {
  const { waits } = run.failuresInARow;
  const who = review?.reviewer ?? agent ?? run.contract.agent;
  if (waits >= MAX_WAITS)
    return {
      type: "run_suspended",
      state: "waiting_human",
      reason: `${who} had no capacity ${waits + 1} times in a row`,
    };

  const now = Date.parse(run.last.at);
  const untilReset = Date.parse((review?.report ?? report)?.resumes_at ?? "") - now;
  const pause =
    untilReset > 0 ? Math.min(untilReset, LONGEST_WAIT_MS) : Math.min(MINUTE_MS * 2 ** waits, LONGEST_BACK_OFF_MS);
  return {
    type: "run_settled",
    state: "waiting_capacity",
    reason: `${who} has no capacity; no attempt was spent`,
    resumes_at: new Date(now + pause).toISOString(),
  };
}
