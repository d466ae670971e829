import { setTimeout as sleep } from "node:timers/promises";
import { DamagedStoreError, isStorageFault, LeaseLostError } from "../../core/errors.js";
import type { FactOf, LedgerEvent } from "../../core/ledger/events.js";
import type { RunRow } from "../../core/ledger/run-row.js";
import type { Lease, Store } from "../../core/ports/store.js";
import { NO_TASK, type QueueState, queueStateOf, readyAmong, suspensionOwed } from "../../core/queue/queue.js";
import { fold } from "../../core/run/fold.js";
import { suspensionAfterRevoking } from "../../core/tokens.js";
import type { RunResult } from "../../views/result.js";
import { type SavedOptions, savedOptionsIn } from "../contract/order.js";
import { latestIn, latestRow } from "../queries/task-rows.js";
import { writeArtifacts } from "../runs/artifacts.js";
import { mayGoOn } from "../runs/earlier-task.js";
import { appendFacts, type RunMode } from "../runs/execute.js";
import { claimOver, heldTasks, withLease } from "../runs/lease.js";
import { resumeRun } from "../runs/resume.js";
import type { RunOptions } from "../runs/run.js";
import { type Session, withSession } from "../session/session.js";
import { takesTask } from "../team/origin.js";

export interface WorkOptions extends Omit<RunOptions, "workspaceInPlace" | "mode" | "base"> {
  /** End when no task is ready, and wait for none. */
  once?: boolean;
  /** How many tasks this process works on at a time. The default is the config's, or 1. */
  parallel?: number;
  /** Hears of each run when it comes to rest. */
  onResult?: (result: RunResult) => void;
  /** With this, a store that is away or full ends no work: it is reported here, and tried again. */
  onOutage?: (error: unknown) => void;
}

export interface Worked {
  queue: QueueState;
  /** The runs that this call worked on, as they came to rest. Only `once` keeps them. */
  results: RunResult[];
}

const POLL_MS = 500;
const OUTAGE_PAUSE_MS = 2000;
const OPEN = ["queued", "waiting_capacity", "running"] as const;

export async function queueState(store: Store): Promise<QueueState> {
  return queueStateOf(await store.eventsOf(NO_TASK));
}

/** Works the queue, oldest task first, until the signal aborts. Any number of processes may do so on one store. */
export async function work(options: WorkOptions = {}): Promise<Worked> {
  const defaults = savedOptionsIn(options);
  const fault = new AbortController();
  const signal = AbortSignal.any([fault.signal, ...(options.signal ? [options.signal] : [])]);
  return withSession({ ...options, signal }, async (session) => {
    const { store, config } = session;
    const results: RunResult[] = [];
    const busy = new Set<Promise<void>>();

    async function handleFault(error: unknown): Promise<void> {
      if (!options.onOutage || !isStorageFault(error) || error instanceof DamagedStoreError) return fault.abort(error);
      options.onOutage(error);
      await sleep(OUTAGE_PAUSE_MS, null, { signal }).catch(() => {});
    }

    async function workAndReport(lease: Lease, since: number): Promise<void> {
      try {
        const result = await workOn(session, lease, { unattended: true, since }, defaults);
        if (options.once) results.push(result);
        options.onResult?.(result);
      } catch (error) {
        if (error instanceof LeaseLostError) options.onNotice?.(`Let go: ${error.message}.`);
        else await handleFault(error);
      }
    }

    while (!signal.aborted) {
      try {
        // Taken before the queue's state is read, so that no stop falls between the two.
        const since = await store.head();
        const wasIdle = busy.size === 0;
        const lease = busy.size < (options.parallel ?? config.queue.parallel) ? await claimNext(session) : null;
        if (lease) {
          const job: Promise<void> = workAndReport(lease, since).finally(() => busy.delete(job));
          busy.add(job);
        } else if (options.once && wasIdle) break;
        else await waitForJobOrPoll(busy, signal);
      } catch (error) {
        await handleFault(error);
      }
    }
    await Promise.all(busy);
    fault.signal.throwIfAborted();
    return { queue: await queueState(store), results };
  });
}

async function waitForJobOrPoll(jobs: ReadonlySet<Promise<void>>, signal: AbortSignal): Promise<void> {
  const over = new AbortController();
  const pause = sleep(POLL_MS, undefined, { signal: AbortSignal.any([signal, over.signal]) }).catch(() => {});
  await Promise.race([...jobs, pause]);
  over.abort();
}

/** Takes a claimed task up, and gives its lease back. */
export function workOn(session: Session, lease: Lease, mode: RunMode, defaults: SavedOptions): Promise<RunResult> {
  return withLease(session.store, lease, async (hold) => {
    const events = await session.store.eventsOf(hold.taskId);
    const run = fold(events);
    const suspension = OPEN.some((state) => state === run.state) && (await suspensionDue(session.store, events));
    if (!suspension) return resumeRun(session, hold, mode, defaults);
    await appendFacts(session, hold, run, suspension);
    return writeArtifacts(session, run.taskId, run.runId);
  });
}

/** A change that is on the forge already is only followed, whoever asked for it. */
export async function suspensionDue(
  store: Store,
  events: readonly LedgerEvent[],
): Promise<FactOf<"run_suspended"> | null> {
  const isOffered = fold(events).forgeState.offeredAt !== null;
  return suspensionOwed(events) ?? (isOffered ? null : suspensionAfterRevoking(events, await store.eventsOf(NO_TASK)));
}

/** The tasks that need a worker and have none, in the order in which they are to be taken. */
export async function dueTasks(store: Store): Promise<RunRow[]> {
  if ((await queueState(store)).state !== "open") return [];
  const [leases, rows] = await Promise.all([store.leases(), latestIn(store, [...OPEN, "waiting_human"])]);
  const wanted = await Promise.all(rows.map((row) => wantsWorker(store, row)));
  const open = rows.filter((_, index) => wanted[index]);
  const held = heldTasks(leases);
  const abandoned = await Promise.all(
    leases.filter(({ task_id }) => !held.has(task_id)).map(({ task_id }) => latestRow(store, task_id)),
  );
  return [
    ...readyAmong(open, new Date().toISOString()).filter(({ task_id }) => !held.has(task_id)),
    ...abandoned.filter((row) => row !== undefined).filter(isAtRest),
  ];
}

/**
 * To be asked under the lease, since another process may have worked on the task since it was listed. One that came to
 * rest just before its process died still lacks its files, and perhaps its notification.
 */
export async function isDue(store: Store, taskId: string, wasLeft: boolean): Promise<boolean> {
  const row = await latestRow(store, taskId);
  if (!row || !(await wantsWorker(store, row))) return row !== undefined && wasLeft;
  const [{ state }, waiting] = await Promise.all([queueState(store), latestIn(store, ["waiting_capacity"])]);
  return state === "open" && readyAmong([row, ...waiting], new Date().toISOString()).includes(row);
}

/** A task that builds on another may have to wait for it, or to be rebased while it waits for a person. */
async function wantsWorker(store: Store, row: RunRow): Promise<boolean> {
  const followsEarlier = row.after !== undefined && (row.state === "queued" || row.state === "waiting_human");
  return followsEarlier ? mayGoOn(store, row.task_id) : !isAtRest(row);
}

function isAtRest({ state }: RunRow): boolean {
  return !OPEN.some((open) => open === state);
}

async function claimNext(session: Session): Promise<Lease | null> {
  const { store } = session;
  for (const { task_id } of await dueTasks(store)) {
    if (!(await takesTask(session, task_id))) continue;
    const claimed = await claimOver(store, task_id);
    if (!claimed) continue;
    if (await isDue(store, task_id, claimed.wasLeft)) return claimed.lease;
    await store.release(claimed.lease);
  }
  return null;
}
