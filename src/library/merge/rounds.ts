// Merges in rounds. Each reads the ledger and the target anew, so a round after a crash is like any other.
import { join } from "node:path";
import { touchedPaths } from "../../core/change.js";
import { UsageError } from "../../core/errors.js";
import { reasonFor } from "../../core/ledger/run-row.js";
import { batchOf, inMergeOrder, isVerifiedAlready, mayJoinBatch, type Stacked } from "../../core/merge/batch.js";
import type { MergeStatus } from "../../core/merge/status.js";
import { mergeRequestOf } from "../../core/run/continuation.js";
import type { RunState } from "../../core/run/run-state.js";
import { finalChangeOf } from "../../core/run/without-uncommitted.js";
import { listed } from "../../core/text.js";
import { merged as mergedTree } from "../../delivery/rebase.js";
import { findTarget, statusOn, type Target, uncommittedOn } from "../../delivery/target.js";
import { findCommit, requireRepository } from "../../system/git/checkout.js";
import { withLock } from "../../system/locks.js";
import { type MergeOutcome, outcomeOf } from "../../views/merge.js";
import { latestRunOf, type MergeJob } from "./job.js";
import { moveTarget, recordFinishedMove } from "./move.js";
import { endAbandonedBatches, goOnWith, verifyAlone, verifyTogether } from "./verify.js";

/** A change is verified this often before we give up on a target that keeps moving. Halving a batch takes a few. */
const MAX_TRIES = 20;

/** The job's tasks as they stand. Each is in exactly one of the three. */
interface Survey {
  target: Target;
  runs: RunState[];
  merged: Map<RunState, MergeStatus>;
  /** With the reason. */
  held: Map<RunState, string>;
  pending: RunState[];
}

export function mergeInto(job: MergeJob): Promise<MergeOutcome[]> {
  const { signal } = job.session.options;
  return withLock(join(job.project.objectStore.gitDir, "merge"), signal, async () => {
    /** Runs that fail on the target. They wait until the others are merged. */
    const failing = new Set<string>();
    const tries = new Map<string, number>();
    let limit = Number.POSITIVE_INFINITY;
    await endAbandonedBatches(job);
    for (;;) {
      const survey = await surveyOf(job, tries);
      const { target, runs, held, pending } = survey;
      const merged = [...survey.merged.keys()];
      const stack = await stackOf(job, target, pending, failing);
      const batch = batchOf(stack, limit);
      const first = batch[0]?.run ?? pending[0];
      if (!first || signal?.aborted)
        return runs.map((run) => outcomeOf(run, target.name, survey.merged.get(run), held.get(run)));
      tries.set(first.taskId, (tries.get(first.taskId) ?? 0) + 1);

      if (batch.length > 0 && isVerifiedAlready(batch, merged)) await moveTarget(job, target, batch);
      else if (stack.length <= 1 || !batch.every(mayJoinBatch))
        await verifyAlone(job, target, first, merged, [...held.keys()]);
      else {
        const passed = await verifyTogether(job, target, batch, merged);
        if (passed) await moveTarget(job, target, batch, passed);
        else if (batch.length === 1) failing.add(first.runId);
        if (!passed) limit = batch.length === 1 ? Number.POSITIVE_INFINITY : Math.ceil(batch.length / 2);
      }
    }
  });
}

async function surveyOf(job: MergeJob, tries: ReadonlyMap<string, number>): Promise<Survey> {
  const { session, project, taskIds } = job;
  const repository = requireRepository(project.checkout);
  const target = await findTarget(repository, job.target);
  if (!target) throw new UsageError(`the branch ${job.target} is gone`, "Name another with --into.");
  const uncommitted = await uncommittedOn(repository, target);
  const survey: Survey = { target, runs: [], merged: new Map(), held: new Map(), pending: [] };

  async function obstacleTo(run: RunState): Promise<string | null> {
    const { state, delivery, contract } = run;
    if (state !== "completed" || !delivery) return reasonFor(run) ?? `it is ${state}`;
    if (mergeRequestOf(run)?.target !== target?.name) return "nobody has asked to merge it as it is now";
    if ((tries.get(run.taskId) ?? 0) >= MAX_TRIES) return `${job.target} moved each time that it was verified`;
    const tip = delivery.branch && (await findCommit(repository, `refs/heads/${delivery.branch}`));
    if (tip && tip !== delivery.commit) return `${delivery.branch} holds commits that cbc did not make or verify`;
    const inTheWay = touchedPaths(finalChangeOf(run)?.candidate.changes ?? []).filter((path) =>
      uncommitted.includes(path),
    );
    if (inTheWay.length > 0) return `you have uncommitted work in ${listed(inTheWay)}. Commit or stash it`;
    if (!contract.after || survey.pending.some(({ taskId }) => taskId === contract.after?.task_id)) return null;
    const earlier = await latestRunOf(session, contract.after.task_id);
    return (await mergedStatusOf(job, earlier, survey.target))
      ? null
      : `it builds on ${earlier.taskId}, which is not merged`;
  }

  for (const seen of inMergeOrder(await Promise.all(taskIds.map((taskId) => latestRunOf(session, taskId))))) {
    const run = tries.size === 0 ? await goOnWith(job, seen) : seen;
    const status = await mergedStatusOf(job, run, target);
    const obstacle = status ? null : await obstacleTo(run);
    if (status?.commit === run.merge?.commit && status) await recordFinishedMove(job, run);
    survey.runs.push(run);
    if (status) survey.merged.set(run, status);
    else if (obstacle) survey.held.set(run, obstacle);
    else survey.pending.push(run);
  }
  return survey;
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
