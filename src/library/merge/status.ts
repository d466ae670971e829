// How changes stand to their targets. Git is asked each time, since a person may merge by hand.
import type { Dependency } from "../../core/contract.js";
import { memoised } from "../../core/memoised.js";
import { type MergeStatus, recordedStatusOf, uncommittedWorkIn } from "../../core/merge/status.js";
import { mergeRequestOf } from "../../core/run/continuation.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { firstTarget, statusOn, type Target, uncommittedOn } from "../../delivery/target.js";
import { isFolder } from "../../system/files.js";
import { openCheckout } from "../../system/git/checkout.js";
import { GitError } from "../../system/git/git.js";
import { type ObjectStore, openObjectStore } from "../../system/git/object-store.js";
import { objectStoresOf } from "../session/moved-checkout.js";
import type { Session } from "../session/session.js";
import { checkoutOf } from "../team/origin.js";

export type StatusOf = (run: RunState) => Promise<MergeStatus | null>;

/** Null where the run's checkout is not on this machine, or is a plain folder. */
export async function objectStoreOf(session: Session, root: string | null): Promise<ObjectStore | null> {
  const checkout = root !== null && isFolder(root) ? await openCheckout(root) : null;
  return checkout?.repository ? openObjectStore(checkout, objectStoresOf(session)) : null;
}

/** The branch that the run was asked to be merged into, or else the one that it started on, or else the default one. */
export async function targetOf({ checkout: { repository } }: ObjectStore, run: RunState): Promise<Target | null> {
  return repository && firstTarget(repository, mergeRequestOf(run)?.target, run.contract.target);
}

/** Gives each run's status, or null where it has no change that could be merged or its commits are not here. */
export function mergeStatuses(session: Session): StatusOf {
  const open = memoised((root: string) => objectStoreOf(session, root));
  const uncommitted = memoised(async (root: string, branch: string) => {
    const repository = (await open(root))?.checkout.repository;
    return repository ? uncommittedOn(repository, branch) : [];
  });
  const known = new Map<string, Promise<MergeStatus | null>>();

  async function lookUp(run: RunState): Promise<MergeStatus | null> {
    const { contract, delivery } = run;
    if (!hasLiveChange(run)) return null;
    const root = contract.forge ? null : checkoutOf(session, run);
    const objectStore = root === null ? null : await open(root);
    const target = objectStore && (await targetOf(objectStore, run));
    if (!objectStore || !target) return recordedStatusOf(run);
    const own = await statusOn(objectStore, run, target);
    if (!own || own.state === "merged") return own;
    const status = contract.after ? await afterEarlier(own, contract.after) : own;
    const obstacle = delivery && uncommittedWorkIn(run, await uncommitted(objectStore.checkout.root, target.name));
    return obstacle ? { ...status, obstacle } : status;
  }

  /** A change's edits are not meant to fit the target without those of the task that it builds on. */
  async function afterEarlier(own: MergeStatus, { task_id, tree }: Dependency): Promise<MergeStatus> {
    const earlier = fold(await session.store.eventsOf(task_id));
    const status = await statusOf(earlier);
    if (status?.state === "merged") return own;
    const obstacle = earlier.state === "completed" ? status?.obstacle : `${task_id} is not delivered`;
    const isReady = status?.state === "ready" && earlier.delivery?.tree === tree;
    return {
      state: isReady ? "ready" : "behind",
      target: own.target,
      after: [...(status?.after ?? []), task_id],
      ...(obstacle && { obstacle }),
    };
  }

  function statusOf(run: RunState): Promise<MergeStatus | null> {
    const status =
      known.get(run.runId) ??
      lookUp(run).catch((error: unknown) => {
        // Its commits are pruned, or only in the store.
        if (error instanceof GitError) return recordedStatusOf(run);
        throw error;
      });
    known.set(run.runId, status);
    return status;
  }
  return statusOf;
}

export function hasLiveChange({ contract, state }: RunState): boolean {
  return !contract.advisory && !contract.experiment && !["running", "cancelled", "quarantined"].includes(state);
}
