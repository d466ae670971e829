// Merges in rounds. Each reads the ledger and the target anew, so a round after a crash is like any other.
import { join } from "node:path";
import { UsageError } from "../../core/errors.js";
import { reasonFor } from "../../core/ledger/run-row.js";
import { batchOf, inMergeOrder, isVerifiedAlready, mayJoinBatch, type Stacked } from "../../core/merge/batch.js";
import { type MergeStatus, uncommittedWorkIn } from "../../core/merge/status.js";
import { mergeRequestOf } from "../../core/run/continuation.js";
import type { RunState } from "../../core/run/run-state.js";
import { finalChangeOf } from "../../core/run/without-uncommitted.js";
import { mergedTree } from "../../delivery/rebase.js";
import { findTarget, statusOn, type Target, uncommittedOn } from "../../delivery/target.js";
import { findCommit, requireRepository } from "../../system/git/checkout.js";
import { withLock } from "../../system/locks.js";
import { type MergeOutcome, outcomeOf } from "../../views/merge.js";
import { latestRunOf } from "../queries/history.js";
import { untilStopped } from "../runs/stop-watch.js";
import type { MergeJob } from "./job.js";
import { moveTarget, recordFinishedMove } from "./move.js";
import { endAbandonedBatches, resumeUnfinished, verifyAlone, verifyTogether } from "./verify.js";

/** A change is verified this often before we give up on a target that keeps moving. Halving a batch takes a few. */
const MAX_TRIES = 20;

/** The job's tasks as they stand. Each run is either merged, blocked or pending. */
interface MergeProgress {
  target: Target;
  runs: RunState[];
  merged: Map<RunState, MergeStatus>;
  /** With the reason. */
  blocked: Map<RunState, string>;
  pending: RunState[];
}

export function mergeInto(job: MergeJob): Promise<MergeOutcome[]> {
  return untilStopped(job.session, "the merge", (session) => mergeUnderLock({ ...job, session }));
}

function mergeUnderLock(job: MergeJob): Promise<MergeOutcome[]> {
  const { session, project } = job;
  return withLock(join(project.objectStore.gitDir, "merge"), session.options.signal, async () => {
    session.options.signal?.throwIfAborted();
    await endAbandonedBatches(job);
    for (const run of await runsOf(job)) await resumeUnfinished(job, run.taskId);
    const { target, runs, merged, blocked } = await mergeInRounds(job);
    return runs.map((run) => outcomeOf(run, target.name, merged.get(run), blocked.get(run)));
  });
}

async function mergeInRounds(job: MergeJob): Promise<MergeProgress> {
  /** Runs that fail on the target. They wait until the others are merged. */
  const failing = new Set<string>();
  /** By task, with the reason. */
  const givenUp = new Map<string, string>();
  const tries = new Map<string, number>();
  let limit = Number.POSITIVE_INFINITY;
  for (;;) {
    const progress = await progressOf(job, givenUp);
    const { target, blocked, pending } = progress;
    const merged = [...progress.merged.keys()];
    const stack = await stackOf(job, target, pending, failing);
    const batch = batchOf(stack, limit);
    const first = batch[0]?.run ?? pending[0];
    if (!first || job.session.options.signal?.aborted) return progress;
    const tried = tries.get(first.taskId) ?? 0;
    tries.set(first.taskId, tried + 1);

    if (tried === MAX_TRIES) givenUp.set(first.taskId, `${target.name} moved each time that it was verified`);
    else if (batch.length > 0 && isVerifiedAlready(batch, merged)) await moveTarget(job, target, batch);
    else if (first.order === null) givenUp.set(first.taskId, `${target.name} has moved, and it cannot be run again`);
    else if (stack.length <= 1 || !batch.every(mayJoinBatch))
      await verifyAlone(job, target, first, merged, [...blocked.keys()]);
    else {
      const batchRun = await verifyTogether(job, target, batch, merged);
      if (batchRun) await moveTarget(job, target, batch, batchRun);
      else if (batch.length > 1) limit = Math.ceil(batch.length / 2);
      else {
        failing.add(first.runId);
        limit = Number.POSITIVE_INFINITY;
      }
    }
  }
}

async function runsOf({ session, taskIds }: MergeJob): Promise<RunState[]> {
  return inMergeOrder(await Promise.all(taskIds.map((taskId) => latestRunOf(session, taskId))));
}

async function progressOf(job: MergeJob, givenUp: ReadonlyMap<string, string>): Promise<MergeProgress> {
  const repository = requireRepository(job.project.checkout);
  const target = await findTarget(repository, job.target);
  if (!target) throw new UsageError(`the branch ${job.target} is gone`, "Name another with --into.");
  const uncommitted = await uncommittedOn(repository, target.name);
  const progress: MergeProgress = {
    target,
    runs: await runsOf(job),
    merged: new Map(),
    blocked: new Map(),
    pending: [],
  };
  for (const run of progress.runs) {
    await recordFinishedMove(job, target, run);
    const status = await mergedStatusOf(job, run, target);
    const obstacle = status ? null : (givenUp.get(run.taskId) ?? (await obstacleTo(job, run, progress, uncommitted)));
    if (status) progress.merged.set(run, status);
    else if (obstacle) progress.blocked.set(run, obstacle);
    else progress.pending.push(run);
  }
  return progress;
}

/** Why the run's change cannot be merged now, or null. `pending` has the runs before it. */
async function obstacleTo(
  job: MergeJob,
  run: RunState,
  { target, pending }: MergeProgress,
  uncommitted: readonly string[],
): Promise<string | null> {
  const {
    state,
    delivery,
    contract: { after },
  } = run;
  if (state !== "completed" || !delivery) return reasonFor(run) ?? `it is ${state}`;
  if (mergeRequestOf(run)?.target !== target.name) return "nobody has asked to merge it as it is now";
  const tip =
    delivery.branch && (await findCommit(requireRepository(job.project.checkout), `refs/heads/${delivery.branch}`));
  if (tip && tip !== delivery.commit) return `${delivery.branch} holds commits that cbc did not make or verify`;
  const inTheWay = uncommittedWorkIn(run, uncommitted);
  if (inTheWay) return `${inTheWay}. Commit or stash it`;
  if (!after || pending.some(({ taskId }) => taskId === after.task_id)) return null;
  const isMerged = await mergedStatusOf(job, await latestRunOf(job.session, after.task_id), target);
  return isMerged ? null : `it builds on ${after.task_id}, which is not merged`;
}

async function mergedStatusOf({ project }: MergeJob, run: RunState, target: Target): Promise<MergeStatus | null> {
  const status = await statusOn(project.objectStore, run, target);
  return status?.state === "merged" ? status : null;
}

/** Each change on top of those before it. One that does not fit is left out, and so are those that build on it. */
async function stackOf(
  { project: { objectStore, repository } }: MergeJob,
  { tip }: Target,
  pending: readonly RunState[],
  failing: ReadonlySet<string>,
): Promise<Stacked[]> {
  const stack: Stacked[] = [];
  const leftOut = new Set<string | undefined>();
  for (const run of pending) {
    const parent = stack.at(-1)?.candidate.commit ?? tip;
    const change = failing.has(run.runId) || leftOut.has(run.contract.after?.task_id) ? null : finalChangeOf(run);
    const tree = change && (await mergedTree(objectStore, change.base, change.candidate, parent));
    const commit = tree && (await repository.keep(tree, parent, `${run.runId}/stacked`));
    const changes = commit ? await repository.changes(parent, commit) : [];
    if (tree && commit && changes.length > 0) stack.push({ run, candidate: { commit, tree, parent, changes } });
    else leftOut.add(run.taskId);
  }
  return stack;
}
