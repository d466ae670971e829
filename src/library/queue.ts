import { setTimeout as sleep } from "node:timers/promises";
import { LeaseLostError } from "../core/errors.js";
import type { Lease, Store } from "../core/ports/store.js";
import { NO_TASK, type QueueState, queueStateOf, readyAmong } from "../core/queue.js";
import type { RunRow } from "../core/run-row.js";
import type { RunResult } from "../views/result.js";
import { claim, holding, isAbandoned } from "./lease.js";
import { choicesIn } from "./order.js";
import { takesTask } from "./origin.js";
import type { RunOptions } from "./run.js";
import { type Session, withSession } from "./session.js";
import { takeUp } from "./take-up.js";

export interface WorkOptions extends Omit<RunOptions, "workspaceInPlace" | "mode" | "base"> {
  /** End when no task is ready, and wait for none. */
  once?: boolean;
  /** How many tasks this process works on at a time. The default is the config's, or 1. */
  parallel?: number;
  /** Hears of each run when it comes to rest. */
  onResult?: (result: RunResult) => void;
}

export interface Worked {
  queue: QueueState;
  /** The runs that this call worked on, as they came to rest. Only `once` keeps them. */
  results: RunResult[];
}

const POLL_MS = 500;

export async function queueState(store: Store): Promise<QueueState> {
  return queueStateOf(await store.eventsOf(NO_TASK));
}

/** Works the queue, oldest task first, until the signal aborts. Any number of processes may do so on one store. */
export async function work(options: WorkOptions = {}): Promise<Worked> {
  const defaults = choicesIn(options);
  const fault = new AbortController();
  const signal = AbortSignal.any([fault.signal, ...(options.signal ? [options.signal] : [])]);
  return withSession({ ...options, signal }, async (session) => {
    const { store, config } = session;
    const results: RunResult[] = [];
    const busy = new Set<Promise<void>>();

    async function workOn(lease: Lease, since: number): Promise<void> {
      try {
        const result = await holding(store, lease, (hold) =>
          takeUp(session, hold, { unattended: true, since }, defaults),
        );
        if (options.once) results.push(result);
        options.onResult?.(result);
      } catch (error) {
        if (error instanceof LeaseLostError) options.onNotice?.(`Let go: ${error.message}.`);
        else fault.abort(error);
      }
    }

    try {
      while (!signal.aborted) {
        // Taken before the queue's state is read, so that no stop falls between the two.
        const since = await store.head();
        const wasIdle = busy.size === 0;
        const lease = busy.size < (options.parallel ?? config.queue.parallel) ? await claimNext(session) : null;
        if (lease) {
          const job: Promise<void> = workOn(lease, since).finally(() => busy.delete(job));
          busy.add(job);
        } else if (options.once && wasIdle) break;
        else await anyOrPause(busy, signal);
      }
    } catch (error) {
      fault.abort(error);
    }
    await Promise.all(busy);
    fault.signal.throwIfAborted();
    return { queue: await queueState(store), results };
  });
}

async function anyOrPause(jobs: ReadonlySet<Promise<void>>, signal: AbortSignal): Promise<void> {
  const over = new AbortController();
  const pause = sleep(POLL_MS, undefined, { signal: AbortSignal.any([signal, over.signal]) }).catch(() => {});
  await Promise.race([...jobs, pause]);
  over.abort();
}

async function readyTasks(store: Store): Promise<RunRow[]> {
  const states = ["queued", "waiting_capacity", "running"] as const;
  return readyAmong(
    await store.listRuns({ latest: true, states, limit: Number.MAX_SAFE_INTEGER }),
    new Date().toISOString(),
  );
}

async function claimNext(session: Session): Promise<Lease | null> {
  const { store } = session;
  if ((await queueState(store)).state !== "open") return null;
  const ready = await readyTasks(store);
  for (const row of ready) {
    if (!(await takesTask(session, row.task_id))) continue;
    const lease = await claim(store, row.task_id);
    if (!lease) continue;
    // Another process may have worked on it, and let it go, since the list was read.
    const [now] = await store.findRuns(row.task_id, 1);
    if (now && readyAmong([now], new Date().toISOString()).length > 0) return lease;
    await store.release(lease);
  }
  return claimLeftOver(store);
}

/** A task that came to rest just before its process died still lacks its files, and perhaps its notification. */
async function claimLeftOver(store: Store): Promise<Lease | null> {
  for (const { task_id } of (await store.leases()).filter(isAbandoned)) {
    const lease = await claim(store, task_id);
    if (!lease) continue;
    const [row] = await store.findRuns(task_id, 1);
    if (row && !["queued", "waiting_capacity"].includes(row.state)) return lease;
    await store.release(lease);
  }
  return null;
}
