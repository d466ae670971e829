// Brings Temporal in line with the ledger. Nothing else tells it of a task, so it can lose all that it knows.
import { setTimeout as sleep } from "node:timers/promises";
import type { LedgerEvent } from "../core/ledger/events.js";
import type { RunRow } from "../core/ledger/run-row.js";
import { dueTasks } from "../library/queue/queue.js";
import type { Session } from "../library/session/session.js";
import { takesTask } from "../library/team/origin.js";
import { CONTROLS } from "./protocol.js";
import type { Workflows } from "./service.js";

const POLL_MS = 250;
const PAGE = 500;
/** Time alone can make a task due: a wait ends, or a lease lapses. */
const REVIEW_MS = 2000;
const REMIND_MS = 10_000;
/** Only the oldest wait in Temporal, so that a backlog of any length costs it the same. */
const WINDOW = 100;

/** The tasks that Temporal has been told are due: how each stood then, and when that was. */
type Told = Map<string, { updatedAt: string; atMs: number }>;

export async function dispatch(session: Session, workflows: Workflows, signal: AbortSignal): Promise<void> {
  const { store } = session;
  const told: Told = new Map();
  let reviewAtMs = 0;
  for (let cursor = await store.head(); !signal.aborted; ) {
    const events = await store.eventsAfter(cursor, PAGE);
    for (const { type, task_id, seq } of events)
      if (CONTROLS.some((control) => control === type)) await workflows.signal(task_id, type, seq);
    cursor = events.at(-1)?.seq ?? cursor;
    if (events.some(makesWork) || performance.now() >= reviewAtMs) {
      await offer(await oldestDue(session), told, workflows);
      reviewAtMs = performance.now() + REVIEW_MS;
    }
    if (events.length < PAGE) await sleep(POLL_MS, null, { signal }).catch(() => {});
  }
}

function makesWork({ type }: LedgerEvent): boolean {
  return type === "run_queued" || type === "task_resumed" || type === "queue_resumed";
}

/** The workers of one task queue take the same repositories, so this one's list speaks for all. */
async function oldestDue(session: Session): Promise<RunRow[]> {
  const taken: RunRow[] = [];
  for (const row of await dueTasks(session.store))
    if (taken.length < WINDOW && (await takesTask(session, row.task_id))) taken.push(row);
  return taken;
}

/** One at a time, so that the oldest task is the first in Temporal's queue. */
async function offer(due: readonly RunRow[], told: Told, workflows: Workflows): Promise<void> {
  for (const taskId of told.keys()) if (!due.some(({ task_id }) => task_id === taskId)) told.delete(taskId);
  for (const { task_id, updated_at } of due) {
    const last = told.get(task_id);
    if (last?.updatedAt !== updated_at) await workflows.wake(task_id);
    else if (performance.now() - last.atMs > REMIND_MS) await workflows.ensure(task_id);
    else continue;
    told.set(task_id, { updatedAt: updated_at, atMs: performance.now() });
  }
}
