// The runs that a merge needs: one that judges a batch, and a task's own further run on the target.

import { existingChangeAgent } from "../../agents/existing.js";
import { Task } from "../../config/task-file.js";
import { touchedPaths } from "../../core/change.js";
import { canonicalJson } from "../../core/ledger/chain.js";
import { batchContract, oraclesOf, passesTogether, type Stacked } from "../../core/merge/batch.js";
import { mergeRequestOf, rebaseOf } from "../../core/run/continuation.js";
import type { RunState } from "../../core/run/run-state.js";
import { finalChangeOf } from "../../core/run/without-uncommitted.js";
import type { Target } from "../../delivery/target.js";
import { isAncestor } from "../../system/git/git.js";
import { selectionIn } from "../contract/agent-choice.js";
import { loadOrder } from "../contract/order.js";
import { latestRunOf } from "../queries/history.js";
import { mayGoOn } from "../runs/earlier-task.js";
import { appendFacts, startRun } from "../runs/execute.js";
import { claimTask, type HeldLease, isAbandoned, withLease } from "../runs/lease.js";
import { contractForNextRun } from "../runs/preparation.js";
import { carriedOnto } from "../runs/rebase.js";
import { resumeRun } from "../runs/resume.js";
import { portsFor } from "../session/project.js";
import { type Session, withTaskSettings } from "../session/session.js";
import { withBundles } from "../team/bundling.js";
import { projectOfRun } from "../team/clones.js";
import { ifUnchanged, type MergeJob } from "./job.js";

/** Judges the batch's last tree against the target, as one change. Gives the id of that run if it passes. */
export async function verifyTogether(
  job: MergeJob,
  target: Target,
  batch: readonly Stacked[],
  merged: readonly RunState[],
): Promise<string | null> {
  const runs = batch.map(({ run }) => run);
  const [first] = runs;
  const tree = batch.at(-1)?.candidate.tree;
  if (!first?.order || !tree) throw new Error("a batch needs a change that has an order");
  const order = {
    ...(await loadOrder(job.session, first.order)),
    base: { commit: target.tip, hasUncommittedWork: false },
  };
  const { config, isolation } = order.choices;
  const session = withTaskSettings(job.session, { config, isolation });
  const project = await projectOfRun(session, first, order.path);
  const draft = await contractForNextRun(session, project, first, order, selectionIn(first.contract));
  // Under another policy, each change needs the gate's ruling again.
  if (canonicalJson(draft.policy) !== canonicalJson(first.contract.policy)) return null;

  const contract = batchContract(draft, runs, merged, target.name);
  session.options.onNotice?.(`${contract.title}: ${runs.map(({ runId }) => runId).join(", ")}`);
  const result = await startRun(session, Task.parse({ prompt: contract.goal }), contract, (own) =>
    portsFor(own, project, contract, existingChangeAgent(tree), { passCache: "reused" }),
  );
  // The result's paths are relative to the task's folder, and the ledger's are not.
  const { verification } = (await latestRunOf(session, result.task_id)).attempts.at(-1) ?? {};
  return verification && passesTogether(verification, runs) ? result.run_id : null;
}

/**
 * Rebases one change onto the target, and verifies it in a new run of its task. What conflicts or fails there goes to its
 * agent. If one of the `waiting` changes has the same files, it goes onto that one, or the two would conflict again.
 */
export async function verifyAlone(
  job: MergeJob,
  target: Target,
  run: RunState,
  merged: readonly RunState[],
  waiting: readonly RunState[],
): Promise<void> {
  const { session, project } = job;
  const onTarget = await carriedOnto(project, run, target.tip);
  const below = await lastWaitingOn(
    job,
    target,
    waiting,
    onTarget.conflicts.map(({ path }) => path),
  );
  const { commit: onto = target.tip, tree } = (below && finalChangeOf(below)?.candidate) ?? {};
  const carried = below ? await carriedOnto(project, run, onto) : onTarget;
  const facts = rebaseOf(run, `${target.name} has moved`, {
    onto,
    carried: { ...carried, checks: oraclesOf(merged) },
    after: below && { task_id: below.taskId, tree, fallback: target.tip },
  });
  await ifUnchanged(session, [run], async (held) => {
    for (const { hold } of held) {
      await appendFacts(withBundles(session, project), hold, run, ...facts);
      await resumeAsWorker(session, hold);
    }
  });
}

/** The last of these runs that is verified on the target, waits for a person, and changes one of the paths. */
async function lastWaitingOn(
  { project }: MergeJob,
  { tip }: Target,
  runs: readonly RunState[],
  paths: readonly string[],
): Promise<RunState | undefined> {
  for (const run of runs.toReversed()) {
    const { candidate, verification } = finalChangeOf(run) ?? {};
    if (!candidate || verification?.status !== "VERIFIED" || run.state !== "waiting_human" || !mergeRequestOf(run))
      continue;
    const overlaps = touchedPaths(candidate.changes).some((path) => paths.includes(path));
    if (overlaps && (await isAncestor(project.objectStore.git, tip, candidate.commit))) return run;
  }
  return undefined;
}

/** Takes up a run that an interrupted merge left, or that only waited for an earlier task. */
export async function resumeUnfinished({ session }: MergeJob, taskId: string): Promise<void> {
  const run = await latestRunOf(session, taskId);
  const isOpen = (run.state === "queued" || run.state === "running") && mergeRequestOf(run) !== null;
  if (isOpen && (await mayGoOn(session.store, taskId))) await resumeIfFree(session, taskId);
}

/** A run that only judges cannot be taken up, so this marks as cancelled the batch that a killed merge left. */
export async function endAbandonedBatches({ session, project }: MergeJob): Promise<void> {
  for (const { task_id } of (await session.store.leases()).filter(isAbandoned)) {
    const { advisory, repository } = (await latestRunOf(session, task_id)).contract;
    if (advisory && repository === project.checkout.root) await resumeIfFree(session, task_id);
  }
}

async function resumeIfFree(session: Session, taskId: string): Promise<void> {
  const lease = await claimTask(session.store, taskId);
  if (lease) await withLease(session.store, lease, (hold) => resumeAsWorker(session, hold));
}

/** An accepted change must outlast an interrupt, so its run goes back in the queue as a worker's would. */
async function resumeAsWorker(session: Session, hold: HeldLease): Promise<void> {
  await resumeRun(session, hold, { unattended: true, since: await session.store.head() });
}
