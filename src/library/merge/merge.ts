import { groupBy } from "../../core/collections.js";
import { UsageError } from "../../core/errors.js";
import { carriesChangeOf, mergeRequestOf } from "../../core/run/continuation.js";
import { requireUnmoved } from "../../core/run/controls.js";
import { isAccepted, type RunState } from "../../core/run/run-state.js";
import { findTarget } from "../../delivery/target.js";
import { requireRepository } from "../../system/git/checkout.js";
import type { MergeReport } from "../../views/merge.js";
import { findRun, latestRunOf } from "../queries/history.js";
import { appendFacts } from "../runs/execute.js";
import { waitForLease, withLease } from "../runs/lease.js";
import { type ControlOptions, personIn } from "../session/person.js";
import type { OpenProject } from "../session/project.js";
import { type Session, withSession, withTaskSettings } from "../session/session.js";
import { projectOfRun } from "../team/clones.js";
import { checkoutOf } from "../team/origin.js";
import { mergeInto } from "./rounds.js";
import { targetOf } from "./status.js";

export interface MergeOptions extends ControlOptions {
  /** A local branch. The default is the one that each task was started on. */
  into?: string;
  /** For one task: the `state_id` of the result that the person saw. */
  ifState?: string;
}

interface Member {
  run: RunState;
  project: OpenProject;
  target: string;
}

/**
 * Brings accepted changes into their local target branch, in order, and only ever as a tree that was verified. One that
 * conflicts or fails goes back to its agent. After an interruption, the same call finishes the job.
 */
export function merge(ids: readonly string[], options: MergeOptions = {}): Promise<MergeReport> {
  return withSession(options, async (session) => {
    if (ids.length === 0) throw new UsageError("there is nothing to merge", "Name the tasks; `cbc status` lists them.");
    const person = personIn(options);
    const rows = await Promise.all(ids.map((id) => findRun(session, id)));
    const members: Member[] = [];
    for (const [taskId, named] of groupBy(rows, ({ task_id }) => task_id)) {
      const run = await latestRunOf(session, taskId);
      requireUnmoved(run, options.ifState);
      const replaced = named.find(({ run_id }) => !carriesChangeOf(run, run_id));
      if (replaced)
        throw new UsageError(
          `run ${replaced.run_id} cannot be merged: its change was replaced by that of run ${run.runId}`,
          `Nothing was changed. Read \`cbc show ${run.runId}\`, and name that run to merge it.`,
        );
      members.push(await memberOf(session, run, options.into));
    }

    const report: MergeReport = { tasks: [] };
    for (const group of groupBy(members, ({ project, target }) => `${project.checkout.root} ${target}`).values()) {
      const [{ project, target }] = group as [Member];
      const task_ids = group.map(({ run }) => run.taskId);
      for (const { run } of group.filter((member) => mayBeRequested(member.run)))
        await withLease(session.store, await waitForLease(session, run), async (hold) => {
          const now = await latestRunOf(session, run.taskId);
          if (mayBeRequested(now))
            await appendFacts(session, hold, now, { type: "merge_requested", ...person, target, task_ids });
        });
      report.tasks.push(...(await mergeInto({ session, project, target, taskIds: task_ids })));
    }
    return report;
  });
}

/** Goes on with the merge that sent this task back for a second look, if there is one. */
export async function finishMerge(session: Session, taskId: string): Promise<void> {
  const run = await latestRunOf(session, taskId);
  const request = mergeRequestOf(run);
  if (!request || run.state !== "completed" || checkoutOf(session, run) === null) return;
  const { project, target } = await memberOf(session, run, request.target);
  await mergeInto({ session, project, target, taskIds: request.task_ids });
}

/** Only what is accepted: a later approval must not be taken for a request to merge. */
function mayBeRequested(run: RunState): boolean {
  return isAccepted(run) && (run.state === "completed" || run.state === "queued");
}

async function memberOf(session: Session, run: RunState, into: string | undefined): Promise<Member> {
  const { runId, contract } = run;
  const refusal = (why: string, hint: string): UsageError =>
    new UsageError(`run ${runId} cannot be merged: ${why}`, `Nothing was changed. ${hint}`);
  if (contract.advisory || contract.experiment)
    throw refusal("it delivers no change", "Commit or merge that change as usual.");
  if (contract.forge) throw refusal("it goes through a pull request", `\`cbc show ${runId}\` says where that stands.`);
  if (contract.delivery === "none") throw refusal("its delivery is `none`", `Use \`cbc apply ${runId}\`.`);
  if (checkoutOf(session, run) === null)
    throw refusal("its checkout is not on this machine", `Use \`cbc apply ${runId} --branch\`.`);
  const project = await projectOfRun(withTaskSettings(session, { isolation: "off" }), run);
  const repository = requireRepository(project.checkout);
  const target = await (into === undefined ? targetOf(project.objectStore, run) : findTarget(repository, into));
  if (!target)
    throw refusal(`there is no branch ${into ?? contract.target ?? "main"}`, "Name a local branch with --into.");
  return { run, project, target: target.name };
}
