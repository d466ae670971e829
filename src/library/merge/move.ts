// The one place where the target moves. The move is on the record before it is made, and again after.

import type { Stacked } from "../../core/merge/batch.js";
import { mergeRequestOf } from "../../core/run/continuation.js";
import type { RunState } from "../../core/run/run-state.js";
import { deliveryBaseOf, finalChangeOf } from "../../core/run/without-uncommitted.js";
import { commitFor } from "../../delivery/branch.js";
import { fastForward, type Target } from "../../delivery/target.js";
import { isAncestor } from "../../system/git/git.js";
import { writeArtifacts } from "../runs/artifacts.js";
import { appendFacts } from "../runs/execute.js";
import { ifUnchanged, type LeasedRun, type MergeJob } from "./job.js";

/**
 * Moves the target over all of a batch in one step, so that only the last tree is ever its tip. `batchRun` verified that
 * tree; without one, the last change's own run did. Nothing moves if the target or a task has changed meanwhile.
 */
export async function moveTarget(
  job: MergeJob,
  target: Target,
  batch: readonly Stacked[],
  batchRun?: string,
): Promise<void> {
  const { session, project } = job;
  const commits = new Map<RunState, string>();
  let to = target.tip;
  for (const { run, candidate } of batch) {
    const isAsDelivered = candidate.tree === run.delivery?.tree;
    to =
      isAsDelivered && run.delivery && deliveryBaseOf(run) === to
        ? run.delivery.commit
        : await commitFor(project.objectStore, run, candidate.tree, {
            parent: to,
            batch: isAsDelivered ? undefined : batchRun,
          });
    commits.set(run, to);
  }
  const last = batch.at(-1);
  const verdict = batchRun ? "VERIFIED" : last && finalChangeOf(last.run)?.verification.status;
  if (!last || !verdict) throw new Error("only a tree that has a verdict is merged");
  const move = {
    target: target.name,
    from: target.tip,
    to,
    tree: last.candidate.tree,
    verified_in: batchRun ?? last.run.runId,
    verdict,
  };

  await ifUnchanged(session, [...commits.keys()], async (held) => {
    const record = (type: "merge_started" | "change_merged", { run, hold }: LeasedRun): Promise<unknown> =>
      appendFacts(session, hold, run, {
        type,
        ...move,
        commit: commits.get(run) ?? to,
        asked_by: mergeRequestOf(run)?.by ?? "",
      });
    for (const one of held) await record("merge_started", one);
    if (session.options.signal?.aborted || !(await fastForward(project.objectStore, target, to))) return;
    for (const one of held) await record("change_merged", one);
    for (const { run } of held) await writeArtifacts(session, run.taskId, run.runId);
  });
}

/** A crash may have come between a move and its record. */
export async function recordFinishedMove(
  { session, project }: MergeJob,
  { tip }: Target,
  run: RunState,
): Promise<void> {
  if (run.merge?.type !== "merge_started" || !(await isAncestor(project.objectStore.git, run.merge.to, tip))) return;
  const { target, from, to, tree, verified_in, verdict, commit, asked_by } = run.merge;
  const fact = { type: "change_merged", target, from, to, tree, verified_in, verdict, commit, asked_by } as const;
  await ifUnchanged(session, [run], async (held) => {
    for (const { hold } of held) await appendFacts(session, hold, run, fact);
    await writeArtifacts(session, run.taskId, run.runId);
  });
}
