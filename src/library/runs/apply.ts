import { UsageError } from "../../core/errors.js";
import { isAtOrigin } from "../../core/ledger/mirror.js";
import { relativeTo } from "../../core/paths.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { applyChange } from "../../delivery/apply/apply.js";
import { makeBranch } from "../../delivery/branch.js";
import { openCheckout } from "../../system/git/checkout.js";
import { findRun, historyUpTo, taskHistory } from "../queries/history.js";
import { bringCommits } from "../session/moved-checkout.js";
import { type OpenProject, openProject } from "../session/project.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { openOwnProject, requireCommit, restoreCommits } from "../team/clones.js";
import { checkoutOf, originOf } from "../team/origin.js";
import { emitEvents } from "./execute.js";

export interface Applied {
  run_id: string;
  status: "applied" | "already_applied";
  changed_files: string[];
  /** The branch that holds the change, where one was asked for. */
  branch?: string;
}

export interface ApplyOptions extends Options {
  force?: boolean;
  /** Where the change goes. The default is the task's own folder, or the current one for a task from elsewhere. */
  repository?: string;
  /** Make a branch of the delivered commit, and leave the files alone. */
  branch?: boolean;
}

/** Writes a run's change into the user's files. One that is neither VERIFIED nor approved needs `force`. */
export function apply(id: string, options: ApplyOptions = {}): Promise<Applied> {
  return withSession({ ...options, isolation: "off" }, async (session) => {
    const { task_id, run_id } = await findRun(session, id);
    const history = await taskHistory(session, task_id);
    // A run's commits may have been bundled during a later one.
    const run = { ...fold(historyUpTo(history, run_id)), bundles: fold(history).bundles };
    const { runId, attempts, contract, approval, state, delivery } = run;
    const { candidate, verification } = attempts.at(-1) ?? {};
    if (!candidate || candidate.changes.length === 0)
      throw new UsageError(`run ${runId} changed nothing`, `Run \`cbc show ${runId}\` to see why.`);
    if (verification?.status !== "VERIFIED" && !approval && !options.force) {
      throw new UsageError(
        `run ${runId} is ${verification?.status ?? "not judged"}`,
        "To take its change all the same, add --force.",
      );
    }
    if ((state === "quarantined" || state === "cancelled") && !options.force)
      throw new UsageError(`run ${runId} is ${state}`, "To take its change all the same, add --force.");
    if (contract.after && !delivery && !options.force)
      throw new UsageError(
        `run ${runId} builds on ${contract.after.task_id}, and is not delivered`,
        "To take its own edits all the same, add --force.",
      );
    if (options.branch && !delivery)
      throw new UsageError(`run ${runId} has delivered no commit`, "Approve it first, or leave --branch out.");
    const project = await targetOf(session, run, options.repository);
    await requireCommit(project, run, candidate.commit);
    const changed_files = candidate.changes.map(({ path }) => relativeTo(contract.folder, path));
    if (options.branch && delivery) {
      const { branch } = await makeBranch(project.objectStore, run, delivery.tree, delivery.commit);
      return { run_id: runId, status: "applied", changed_files, branch };
    }
    const status = await applyChange(project.objectStore, { ...candidate, base: contract.base });
    const latest = fold(await session.store.eventsOf(task_id));
    // By this the change is known again once it is committed, even if it was edited first.
    if (latest.runId === runId && !latest.wasApplied && !contract.advisory && !isAtOrigin(latest))
      emitEvents(session, await session.store.append({ task_id, run_id }, [{ type: "change_applied" }]));
    return { run_id: runId, status, changed_files };
  });
}

async function targetOf(session: Session, run: RunState, named: string | undefined): Promise<OpenProject> {
  const own = checkoutOf(session, run);
  const chosen = named ?? (own === null ? null : (await openOwnProject(session, run)).checkout.root);
  const { root, repository } = await openCheckout(chosen ?? ".");
  const name = originOf(run)?.url ?? run.contract.repository;
  if (chosen === null && !repository)
    throw new UsageError(`${root} is not a checkout of ${name}`, "Run this in one, or name one with --repository.");
  const project = await openProject(session, root);
  await bringCommits(session, run, project.objectStore);
  if (await restoreCommits(session, project, run)) return project;
  throw new UsageError(
    `${root} lacks the commits that run ${run.runId} builds on`,
    `Run this in a checkout of ${name}, after \`git fetch\`.`,
  );
}
