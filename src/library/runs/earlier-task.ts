// Keeps a task in step with the earlier one that it builds on.
import type { Entry } from "../../core/ledger/events.js";
import type { Store } from "../../core/ports/store.js";
import {
  type DependentStep,
  dependentStepOf,
  needsWorker,
  stepWithoutEarlier,
  waitForEarlier,
} from "../../core/queue/dependency.js";
import { resumptionOf } from "../../core/queue/queue.js";
import { rebaseOf } from "../../core/run/continuation.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { alterationIn, latestRunOf } from "../queries/history.js";
import type { OpenProject } from "../session/project.js";
import { type Session, withTaskSettings } from "../session/session.js";
import { withBundles } from "../team/bundling.js";
import { projectOfRun, restoreCommits } from "../team/clones.js";
import { appendFacts } from "./execute.js";
import type { HeldLease } from "./lease.js";
import { carriedOnto } from "./rebase.js";

/** A record that was altered gives no `earlier`. That is no error, since it would stop the whole queue. */
export async function lookAtEarlier(
  store: Store,
  run: RunState,
): Promise<{ earlier?: RunState; step: DependentStep | null }> {
  const taskId = run.contract.after?.task_id;
  if (taskId === undefined) return { step: null };
  const events = await store.eventsOf(taskId);
  const problem = events.length === 0 ? `the record of the task ${taskId} is missing` : alterationIn(events, taskId);
  if (problem) return { step: stepWithoutEarlier(run, problem) };
  const earlier = fold(events);
  return { earlier, step: dependentStepOf(run, earlier) };
}

/** For a task that builds on another: whether a worker would get any further with it now. */
export async function mayGoOn(store: Store, taskId: string): Promise<boolean> {
  const run = fold(await store.eventsOf(taskId));
  return needsWorker(run, (await lookAtEarlier(store, run)).step);
}

/**
 * Records what the earlier task means for the held one, and gives the run to go on with, or null if it must wait. A run
 * that is to start from the earlier change comes with that `base`.
 */
export async function followEarlier(
  session: Session,
  hold: HeldLease,
): Promise<{ run: RunState; base?: string } | null> {
  const run = await latestRunOf(session, hold.taskId);
  const { earlier, step } = await lookAtEarlier(session.store, run);
  if (step?.kind === "wait") {
    if (needsWorker(run, step)) await appendFacts(session, hold, run, waitForEarlier(step.reason));
    return null;
  }
  if (!earlier || !step) return { run };
  // So that a failure from here on goes on its record, and no worker tries for ever.
  if (run.state === "waiting_human") await appendFacts(session, hold, run, ...resumptionOf(run));
  const project = await projectOfRun(withTaskSettings(session, { isolation: "off" }), run);
  // The earlier task may have run on another machine, and have been merged on the forge.
  if (earlier.bundles.length > 0) await restoreCommits(session, project, earlier);
  if (earlier.forgeState.end) await project.clone?.fetch();
  if (step.kind === "start")
    return { run: { ...run, contract: { ...run.contract, after: step.after } }, base: step.onto };
  await appendFacts(withBundles(session, project), hold, run, ...(await factsOf(project, run, earlier, step)));
  return { run: await latestRunOf(session, hold.taskId) };
}

async function factsOf(
  project: OpenProject,
  run: RunState,
  earlier: RunState,
  step: Exclude<DependentStep, { kind: "wait" }>,
): Promise<Entry[]> {
  const { onto } = step;
  if (step.kind !== "deliver")
    return rebaseOf(run, `${earlier.taskId} has moved on`, { ...step, carried: await carriedOnto(project, run, onto) });
  const { number: attempt = 0, candidate, verification } = run.attempts.at(-1) ?? {};
  if (!candidate || !verification) throw new Error("only a change that has a verdict is delivered");
  // The earlier task's commit has the very files that this change was judged on.
  return [{ type: "change_separated", attempt, base: onto, candidate, verification }];
}
