// What a person can do with the whole queue.

import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../../core/errors.js";
import type { FactOf } from "../../core/ledger/events.js";
import type { RunRow } from "../../core/ledger/run-row.js";
import { NO_TASK, type QueueState } from "../../core/queue/queue.js";
import { disarmAll } from "../forge/pull-request.js";
import { latestIn } from "../queries/task-rows.js";
import { emitEvents } from "../runs/execute.js";
import { cleanUpAfter, heldTasks } from "../runs/lease.js";
import { type ControlOptions, personIn } from "../session/person.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { queueState } from "./queue.js";

export interface QueueReport {
  queue: QueueState;
  /** The tasks that a process is still at work on. */
  running: RunRow[];
}

const STOP_TIMEOUT_MS = 30_000;
const POLL_MS = 50;

/** No further task is started. Those at work go on to their end. */
export function pause(options: ControlOptions = {}): Promise<QueueReport> {
  return withSession(options, async (session) => {
    const { state, by } = await queueState(session.store);
    if (state !== "open")
      throw new UsageError(
        `the queue is already ${state}, by ${by}`,
        "`cbc resume` opens it; `cbc stop` ends running agents.",
      );
    return change(session, "queue_paused", options);
  });
}

/** Pauses the queue, and ends every running agent and check. Their tasks go on from the ledger after `resume`. */
export function stop(options: ControlOptions = {}): Promise<QueueReport> {
  return withSession(options, async (session) => {
    const { queue } = await change(session, "queue_stopped", options);
    for (const lease of await session.store.leases()) cleanUpAfter(lease);
    const deadline = Date.now() + STOP_TIMEOUT_MS;
    while (Date.now() < deadline && (await atWork(session)).length > 0)
      await sleep(POLL_MS, null, { signal: options.signal });
    await disarmAll(session);
    return { queue, running: await atWork(session) };
  });
}

export function resume(options: ControlOptions = {}): Promise<QueueReport> {
  return withSession(options, async (session) => {
    if ((await queueState(session.store)).state === "open")
      throw new UsageError(
        "the queue is not paused",
        "`cbc run` works it; `cbc resume ID` puts one stopped task back in it.",
      );
    return change(session, "queue_resumed", options);
  });
}

/** For work that runs a project's code and is no task, and so cannot wait in the queue. */
export function refuseWhileStopped(options: Options): Promise<void> {
  return withSession(options, async ({ store }) => {
    const { state, by } = await queueState(store);
    if (state === "stopped") throw new UsageError(`everything was stopped by ${by}`, "Resume the queue first.");
  });
}

async function change(
  session: Session,
  type: FactOf<"queue_paused" | "queue_stopped" | "queue_resumed">["type"],
  options: ControlOptions,
): Promise<QueueReport> {
  emitEvents(
    session,
    await session.store.append({ task_id: NO_TASK, run_id: NO_TASK }, [{ type, ...personIn(options) }]),
  );
  return { queue: await queueState(session.store), running: await atWork(session) };
}

async function atWork({ store }: Session): Promise<RunRow[]> {
  const held = heldTasks(await store.leases());
  const running = await latestIn(store, ["running"]);
  return running.filter(({ task_id, advisory }) => !advisory && held.has(task_id));
}
