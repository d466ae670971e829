// A team's store holds copies of events from other ledgers. Each has a new place there, and keeps its old one too.
import { UsageError } from "../errors.js";
import type { Draft } from "../ports/store.js";
import type { RunState } from "../run/run-state.js";
import type { LedgerEvent, Provenance, TaskState } from "./events.js";

export type MirroredEvent = Draft & { at: string; provenance: Provenance };

export const OPEN_STATES: readonly TaskState[] = [
  "queued",
  "running",
  "waiting_capacity",
  "waiting_human",
  "quarantined",
];

/**
 * What the store with this id gets of the events under one task id. The queue's own events and comparisons are one
 * machine's affair, and no store may learn of a move to another, or two would go on with the task.
 */
export function eventsFor(storeId: string, events: readonly LedgerEvent[]): LedgerEvent[] {
  if (events[0]?.type !== "task_created") return [];
  const elsewhere = events.findIndex((event) => event.type === "task_moved" && event.store_id !== storeId);
  return events.slice(0, elsewhere < 0 ? undefined : elsewhere);
}

export function copyOf(
  event: LedgerEvent,
  more: Pick<Provenance, "machine" | "checkpoint" | "logs_pruned">,
): MirroredEvent {
  const { seq, task_id, prev_hash, prev_task_hash, hash, ...content } = event;
  return { ...content, provenance: { seq, task_id, prev_hash, prev_task_hash, hash, ...more } };
}

/** The event as its first ledger has it, which is what that ledger hashed and signed. */
export function originalOf(
  copy: LedgerEvent,
  { seq, task_id, prev_hash, prev_task_hash, hash }: Provenance,
): LedgerEvent {
  return { ...copy, provenance: undefined, seq, task_id, prev_hash, prev_task_hash, hash };
}

/** Whether nothing but copies can follow this event of a task. */
function isOriginsTurn({ provenance, type }: RunState["last"]): boolean {
  return provenance !== undefined && type !== "task_moved";
}

/** Whether the machine that it was mirrored from may still go on with it. Nobody else may, until then. */
export function isAtOrigin({ last, state }: RunState): boolean {
  return isOriginsTurn(last) && OPEN_STATES.includes(state);
}

/** Of a run that is at its origin. Stored rows hold these words. */
export function whereItIs({ last }: RunState): string {
  return `it is mirrored from ${last.provenance?.machine}, which still has it`;
}

/**
 * Of all of a task's events, those to add to the ones that the team's store holds of it. Once the team has gone on with
 * a task, its history there is its own, and what the origin did since is left out.
 */
export function copiesToAdd(
  copies: readonly MirroredEvent[],
  held: readonly LedgerEvent[],
): { news: MirroredEvent[]; leftOut: number } {
  const known = new Set(held.map(({ provenance }) => provenance?.hash));
  const lacked = copies.filter(({ provenance }) => !known.has(provenance.hash));
  const last = held.at(-1);
  const follows = !last || (isOriginsTurn(last) && last.provenance?.hash === lacked[0]?.provenance.prev_task_hash);
  const moved = lacked.findIndex(({ type }) => type === "task_moved");
  const news = follows ? lacked.slice(0, moved < 0 ? undefined : moved + 1) : [];
  return { news, leftOut: lacked.length - news.length };
}

export class AtOriginError extends UsageError {
  constructor(taskId: string) {
    super(
      `the task ${taskId} is mirrored from another machine, which still has it`,
      "Go on with it there, or hand it over from there with `cbc ledger mirror --move`.",
    );
  }
}
