import type { Fact, FactOf, LedgerEvent } from "../ledger/events.js";
import type { RunRow } from "../ledger/run-row.js";
import type { RunState } from "../run/run-state.js";

/** The id, as task and as run, under which the ledger holds what concerns no one task. */
export const NO_TASK = "";

export interface QueueState {
  /** Paused starts no task. Stopped has also ended those that were running. */
  state: "open" | "paused" | "stopped";
  by: string | null;
  reason: string | null;
  since: string | null;
}

const STATE_AFTER = { queue_paused: "paused", queue_stopped: "stopped", queue_resumed: "open" } as const;

/** From the events of `NO_TASK`. */
export function queueStateOf(events: readonly LedgerEvent[]): QueueState {
  const last = events.findLast(
    (event) => event.type === "queue_paused" || event.type === "queue_stopped" || event.type === "queue_resumed",
  );
  return last
    ? { state: STATE_AFTER[last.type], by: last.by, reason: last.reason, since: last.at }
    : { state: "open", by: null, reason: null, since: null };
}

/** Of the tasks that are queued, waiting for capacity or running, those that a free worker may try to claim, in order. */
export function readyAmong(all: readonly RunRow[], now: string): RunRow[] {
  const rows = all.filter(({ at_origin }) => !at_origin);
  const isWaiting = ({ state, resumes_at }: RunRow): boolean =>
    state === "waiting_capacity" && resumes_at !== null && resumes_at > now;
  // What one task learnt about a provider holds for the others. A bare command may be any program.
  const exhausted = new Set(rows.filter(isWaiting).flatMap(({ waits_for }) => waits_for ?? []));
  exhausted.delete("command");
  const needsAgent = ({ state, waits_for }: RunRow): boolean => state === "queued" || Boolean(waits_for);
  return rows
    .filter((row) => !isWaiting(row) && !(needsAgent(row) && exhausted.has(row.agent)))
    .sort((a, b) => a.seq - b.seq);
}

/** What a running task records when it hears of this event. Null unless that is a stop. */
export function suspensionAfter(event: Fact): FactOf<"run_suspended"> | null {
  if (event.type !== "queue_stopped" && event.type !== "stop_requested") return null;
  const state = event.type === "queue_stopped" ? "queued" : "waiting_human";
  return { type: "run_suspended", state, reason: `stopped by ${event.by}${event.reason && `: ${event.reason}`}` };
}

/** The same, for a task whose worker was lost before it had answered a `stop`. */
export function suspensionOwed(events: readonly LedgerEvent[]): FactOf<"run_suspended"> | null {
  const last = events.findLast(({ type }) => /^(stop_requested|task_|run_|goal_changed|approval_granted)/.test(type));
  return last ? suspensionAfter(last) : null;
}

const MAX_CRASHES = 5;

/** How a worker takes up a run that has started. One that was left running has lost its process. */
export function resumptionOf({ state, order, attempts, contract, failuresInARow }: RunState): Fact[] {
  if (state !== "running") return [{ type: "run_resumed", after_crash: false }];
  // Without an order no agent can be called, but a change that has its decision needs none.
  const isPastAgents = (attempts.at(-1)?.gateDecision?.decision ?? "retry") !== "retry";
  if (contract.advisory || (order === null && !isPastAgents))
    return [{ type: "run_interrupted", reason: "its process died" }];
  const resumed: Fact = { type: "run_resumed", after_crash: true };
  const reason = `it is stuck: its process died ${failuresInARow.crashes + 1} times at the same step`;
  return failuresInARow.crashes + 1 < MAX_CRASHES
    ? [resumed]
    : [resumed, { type: "run_suspended", state: "waiting_human", reason }];
}
