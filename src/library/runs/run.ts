import { readTaskFile, Task } from "../../config/task-file.js";
import { UsageError } from "../../core/errors.js";
import type { ModeOptions, TaskOptions } from "../../core/options.js";
import { fold } from "../../core/run/fold.js";
import { isFolder } from "../../system/files.js";
import type { RunResult } from "../../views/result.js";
import { commitWorkingTree } from "../../workspaces/starting-point.js";
import { namedFor } from "../contract/agent-choice.js";
import { type Order, saveOrder } from "../contract/order.js";
import { withIssue } from "../forge/issue.js";
import { followRebases } from "../forge/rebases.js";
import { type OpenProject, openProject, portsFor } from "../session/project.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { withBundles } from "../team/bundling.js";
import { isOurs } from "../team/origin.js";
import { agentsFor } from "./agents.js";
import { type MakePorts, startRun } from "./execute.js";
import { claimTask, isAbandoned, withLease } from "./lease.js";
import { agentSelectionOf, contractOf, orderOf } from "./preparation.js";
import { resumeRun } from "./resume.js";
import { revisionsToCompare, verifyExistingChange } from "./verify.js";

export interface RunOptions extends Options, TaskOptions, ModeOptions {}

export interface SolveOptions extends RunOptions {
  /** Any folder of the repository, or a plain folder. The default is the current one. */
  repository?: string;
  /** Commands that must pass outright. */
  verify?: readonly string[];
}

/** Has an agent do the task in a file. */
export async function run(taskFile: string, options: RunOptions = {}): Promise<RunResult> {
  const task = readTask(taskFile, options.workspaceInPlace);
  return withSession(options, async (session) => {
    const project = await openProject(session, task.workspace);
    return runTask(session, project, task, project.checkout.folder, options);
  });
}

export function readTask(taskFile: string, workspace?: string): Task {
  const task = readTaskFile(taskFile);
  if (workspace !== undefined) return { ...task, workspace };
  if (isFolder(task.workspace)) return task;
  throw new UsageError(
    `${taskFile}: the workspace ${task.workspace} is not a folder`,
    "Set `workspace` to the project's folder, relative to the task file.",
  );
}

export function taskOfGoal(goal: string, oracles: readonly string[] = []): Order["task"] {
  if (goal.trim() !== "") return { ...Task.parse({ prompt: goal, intent: "fix", oracles }), isIntentAssumed: true };
  throw new UsageError("the goal is empty", 'Say what should change, as in "add() gives the wrong result".');
}

/** Has an agent reach a goal, or resolve the issue that it names, judged by the checks that the project has. */
export async function solve(goal: string, options: SolveOptions = {}): Promise<RunResult> {
  const task = taskOfGoal(goal, options.verify);
  return withSession(options, async (session) => {
    const project = await openProject(session, options.workspaceInPlace ?? options.repository ?? ".");
    return runTask(session, project, await withIssue(session, project, task), "", options);
  });
}

async function runTask(
  session: Session,
  project: OpenProject,
  task: Task,
  folder: string,
  options: RunOptions,
): Promise<RunResult> {
  if (options.mode === "review") return review(session, project, task, folder, options);
  const inPlace = options.workspaceInPlace !== undefined;
  if (inPlace && options.base !== undefined) {
    throw new UsageError(
      "--workspace-in-place starts from the files as they are, so it takes no --base",
      "Check that revision out there first.",
    );
  }

  const order = await orderOf(project, task, folder, inPlace ? { ...options, sandbox: "local" } : options);
  const selection = agentSelectionOf(session, order, "direct");
  if (inPlace && selection.gearbox)
    throw new UsageError(
      "several candidates cannot share one folder",
      "Drop --workspace-in-place, or use --controller sequential.",
    );
  const agents = agentsFor(session, project, order, selection, inPlace);
  agents.checkAll();
  // No other process may go on in a person's own files, so such a run leaves no order.
  const saved = inPlace ? undefined : await saveOrder(session, order);
  const resumed = saved && (await resumeAbandoned(session, saved));
  if (resumed) return followRebases(session, resumed);
  const contract = await contractOf(session, project, order, selection);
  const makePorts: MakePorts = (own) => portsFor(own, project, contract, agents.agent, { inPlace });
  return followRebases(session, await startRun(withBundles(session, project), task, contract, makePorts, saved));
}

/** The same command on the same files, after its process was killed, goes on with that run. */
async function resumeAbandoned(session: Session, order: string): Promise<RunResult | null> {
  const { store } = session;
  const since = await store.head();
  for (const { task_id } of (await store.leases()).filter(isAbandoned)) {
    const isSame = async (): Promise<boolean> => {
      const left = fold(await store.eventsOf(task_id));
      return isOurs(session, left) && left.order === order && left.state === "running";
    };
    const lease = (await isSame()) ? await claimTask(store, task_id) : null;
    if (!lease) continue;
    session.options.onNotice?.(`Going on with the task ${task_id}, whose process died.`);
    return withLease(store, lease, (hold) => resumeRun(session, hold, { unattended: false, since }));
  }
  return null;
}

/** A plain folder has no history, so its files are both the base and the candidate, and only the oracles can speak. */
async function review(
  session: Session,
  project: OpenProject,
  task: Task,
  folder: string,
  options: RunOptions,
): Promise<RunResult> {
  const asItIs =
    project.checkout.repository || options.base !== undefined ? null : await commitWorkingTree(project.objectStore);
  const { base, head, leftOut } = asItIs
    ? { ...asItIs, base: asItIs.commit, head: asItIs.commit }
    : await revisionsToCompare(project, options);
  const challenger = namedFor("challenger", session, options) ?? undefined;
  return verifyExistingChange(
    session,
    project,
    { task, overrides: options, challenger, folder, base: { commit: base, hasUncommittedWork: false, leftOut } },
    head,
  );
}
