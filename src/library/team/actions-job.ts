// A worker that lives for one task, in a checkout that its job has prepared.
import { placeOfAddress } from "../../core/address.js";
import { UsageError } from "../../core/errors.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { openCheckout } from "../../system/git/checkout.js";
import type { RunResult } from "../../views/result.js";
import { type SavedOptions, savedOptionsIn } from "../contract/order.js";
import { findRun } from "../queries/history.js";
import { isDue, type WorkOptions, workOn } from "../queue/queue.js";
import { claimOver } from "../runs/lease.js";
import { type Session, withSession } from "../session/session.js";
import { originOf, remoteAddress } from "./origin.js";

export interface JobOptions extends Omit<WorkOptions, "once" | "parallel" | "onResult"> {
  /** A checkout of the task's repository. Its installed packages are used, and its files stay as they are. */
  repository?: string;
}

/** A session in which this checkout stands in for a clone. */
export interface JobCheckout {
  session: Session;
  /** Whether a task is about this checkout's repository. */
  serves(run: RunState): boolean;
}

export async function useJobCheckout(session: Session, path = "."): Promise<JobCheckout> {
  if (!session.isShared)
    throw new UsageError("a job has no ledger of its own to work from", "Set CBC_STORE to the team's Postgres URL.");
  const checkout = await openCheckout(path);
  const address = await remoteAddress(session, checkout);
  if (address === null)
    throw new UsageError(
      `${checkout.root} has no remote ${session.config.forge.remote}`,
      "Run this in a checkout of the project, as actions/checkout makes one.",
    );
  const placeOf = (url: string): string | undefined => placeOfAddress(url)?.toLowerCase();
  return {
    session: { ...session, jobCheckout: checkout.root },
    serves: (run) => placeOf(originOf(run)?.url ?? "") === placeOf(address),
  };
}

/** Takes one task of the queue as far as it goes. Null if it needs no worker, or has one. */
export function workTask(id: string, options: JobOptions = {}): Promise<RunResult | null> {
  const defaults = savedOptionsIn(options);
  return withSession(options, async (outer) => {
    const { session, serves } = await useJobCheckout(outer, options.repository);
    const { task_id } = await findRun(session, id);
    const run = fold(await session.store.eventsOf(task_id));
    if (!serves(run))
      throw new UsageError(
        `the task ${task_id} is about ${originOf(run)?.url ?? run.contract.repository}`,
        "Run this in a checkout of that repository.",
      );
    let last: RunResult | null = null;
    // A run may queue the next, as after a rebase.
    do {
      const result = await workIfDue(session, task_id, defaults);
      if (!result) break;
      last = result;
    } while (last.state === "queued" && last.next_run_id !== null && !options.signal?.aborted);
    return last;
  });
}

export async function workIfDue(session: Session, taskId: string, defaults: SavedOptions): Promise<RunResult | null> {
  const { store } = session;
  const since = await store.head();
  const claimed = await claimOver(store, taskId);
  if (!claimed) return null;
  if (await isDue(store, taskId, claimed.wasLeft))
    return workOn(session, claimed.lease, { unattended: true, since }, defaults);
  await store.release(claimed.lease);
  return null;
}
