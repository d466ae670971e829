// One process at a time works on a task, or uses a control on it.
import { randomUUID } from "node:crypto";
import { uptime } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { LeaseLostError, UsageError } from "../../core/errors.js";
import type { Lease, Store } from "../../core/ports/store.js";
import { killOrphansOf } from "../../system/process/descendants.js";
import { isOfOtherBoot, markIfDead, ownName } from "../../system/process/identity.js";
import type { Session } from "../session/session.js";

const RENEW_MS = 10_000;
/** A holder that has died is known at once. This is for one that is frozen, or on another machine. */
const LEASE_MS = 120_000;

/** Long enough for a holder that is only tidying up, or that has been told to stop. */
const PATIENCE_MS = 30_000;
const PAUSE_MS = 50;

/** The tokens of leases that this process could not give up, since the store was away. */
const unreleased = new Set<string>();

export interface HeldLease {
  taskId: string;
  token: string;
  /** Aborts if another process takes the task over. */
  lost: AbortSignal;
}

export function freshLease(): Omit<Lease, "task_id"> {
  return { token: randomUUID(), holder: ownName(), expires_at: new Date(Date.now() + LEASE_MS).toISOString() };
}

export function isAbandoned({ token, holder, expires_at }: Lease): boolean {
  const silentMs = Date.now() - (Date.parse(expires_at) - LEASE_MS);
  if (silentMs >= LEASE_MS || unreleased.has(token) || markIfDead(holder) !== null) return true;
  // Either this machine before its reboot, or another of the same name. That one would have renewed by now.
  return isOfOtherBoot(holder) && silentMs > Math.max(uptime() * 1000, 3 * RENEW_MS);
}

/** The ids of the tasks that a living process has. */
export function heldTasks(leases: readonly Lease[]): Set<string> {
  return new Set(leases.filter((lease) => !isAbandoned(lease)).map(({ task_id }) => task_id));
}

/** Ends what a holder that has died left running. */
export function cleanUpAfter({ holder }: Lease): void {
  const mark = markIfDead(holder);
  if (mark !== null) killOrphansOf(mark);
}

/** Null while a living process has the task. */
export async function claimTask(store: Store, taskId: string): Promise<Lease | null> {
  return (await claimOver(store, taskId))?.lease ?? null;
}

/** The same, and also from a holder that the caller knows to be lost. `wasLeft` says that one was replaced. */
export async function claimOver(
  store: Store,
  taskId: string,
  token: string = randomUUID(),
  isLost: (old: Lease) => boolean = () => false,
): Promise<{ lease: Lease; wasLeft: boolean } | null> {
  const old = (await store.leases()).find(({ task_id }) => task_id === taskId);
  if (old && !isLost(old) && !isAbandoned(old)) return null;
  const lease = { ...freshLease(), task_id: taskId, token };
  if (old) cleanUpAfter(old);
  return (await store.claim(lease, old?.token)) ? { lease, wasLeft: old !== undefined } : null;
}

export async function waitForLease(
  { store, options }: Session,
  { taskId }: { taskId: string },
  meanwhile?: () => Promise<unknown>,
): Promise<Lease> {
  for (
    const deadline = Date.now() + PATIENCE_MS;
    Date.now() < deadline;
    await sleep(PAUSE_MS, null, { signal: options.signal })
  ) {
    const lease = await claimTask(store, taskId);
    if (lease) return lease;
    await meanwhile?.();
  }
  throw new UsageError(
    `another process has the task ${taskId}, and does not let go`,
    "If that process is frozen, it loses the task within two minutes. Try again then.",
  );
}

/** Keeps a lease alive while `work` runs, and then gives it up. */
export async function withLease<T>(store: Store, lease: Lease, work: (heldLease: HeldLease) => Promise<T>): Promise<T> {
  const { task_id: taskId, token } = lease;
  const lost = new AbortController();
  const renew = async (): Promise<void> => {
    // A store that cannot be written now will refuse the work's own next event, with a better message.
    const isStillHeld = await store.claim({ ...freshLease(), task_id: taskId, token }, token).catch(() => true);
    if (!isStillHeld) lost.abort(new LeaseLostError(taskId));
  };
  const timer = setInterval(() => void renew(), RENEW_MS).unref();
  try {
    return await work({ taskId, token, lost: lost.signal });
  } finally {
    clearInterval(timer);
    // If this fails, other processes wait until the lease lapses.
    await store.release(lease).catch(() => unreleased.add(token));
  }
}
