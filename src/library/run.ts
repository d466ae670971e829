import { AGENTS } from "../agents/registry.js";
import { readTaskFile, Task } from "../config/task-file.js";
import { UsageError } from "../core/errors.js";
import { requireRepository, resolveCommit } from "../system/checkout.js";
import { isFolder } from "../system/files.js";
import type { RunResult } from "../views/result.js";
import { commitOfCheckout, type StartingPoint } from "../workspaces/starting-point.js";
import { type AgentOptions, chooseAgent } from "./agent-choice.js";
import { start } from "./conduct.js";
import { draftContract, type Overrides } from "./contract.js";
import { type Options, type Session, withSession } from "./session.js";
import { openSite, portsFor, type Site } from "./site.js";
import { judgeExisting, revisionsToCompare } from "./verify.js";

export interface RunOptions extends Options, Overrides, AgentOptions {
  /** One attempt; retries with evidence (the default); or no agent, judging the files as they are. */
  mode?: "baseline" | "treatment" | "review";
  /** The default is the files as they are, uncommitted work included. */
  base?: string;
  /** The agent edits this folder itself, in place of a copy of the task's workspace. */
  workspaceInPlace?: string;
}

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
    const site = await openSite(session, task.workspace);
    return carryOut(session, site, task, site.checkout.folder, options);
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

/** Has an agent reach a goal in a repository, judged by the checks that the project has. */
export async function solve(goal: string, options: SolveOptions = {}): Promise<RunResult> {
  if (goal.trim() === "")
    throw new UsageError("the goal is empty", 'Say what should change: cbc solve "add() gives the wrong result".');
  const task = Task.parse({ prompt: goal, intent: "fix", oracles: options.verify ?? [] });
  return withSession(options, async (session) =>
    carryOut(
      session,
      await openSite(session, options.workspaceInPlace ?? options.repository ?? "."),
      task,
      "",
      options,
    ),
  );
}

async function carryOut(
  session: Session,
  site: Site,
  task: Task,
  folder: string,
  options: RunOptions,
): Promise<RunResult> {
  if (options.mode === "review") return review(session, site, task, folder, options);
  const inPlace = options.workspaceInPlace !== undefined;
  if (inPlace && options.base !== undefined) {
    throw new UsageError(
      "--workspace-in-place starts from the files as they are, so it takes no --base",
      "Check that revision out there first.",
    );
  }

  const spec = chooseAgent(session, task, options);
  const agent = AGENTS[spec.program](spec, session.variables);
  const base: StartingPoint =
    options.base === undefined
      ? await commitOfCheckout(site.shadow)
      : { commit: await resolveCommit(requireRepository(site.checkout), options.base), hasUncommittedWork: false };
  const overrides = options.mode === "baseline" ? { ...options, retryBudget: 1 } : options;
  const contract = await draftContract(session, site, {
    task,
    overrides,
    folder,
    base,
    agent: spec.name,
    advisory: false,
  });
  return start(session, task, contract, portsFor(session, site, contract, agent, inPlace));
}

/** A plain folder has no history, so its files are both the base and the candidate, and only the oracles can speak. */
async function review(
  session: Session,
  site: Site,
  task: Task,
  folder: string,
  options: RunOptions,
): Promise<RunResult> {
  const asItIs =
    site.checkout.repository || options.base !== undefined ? null : (await commitOfCheckout(site.shadow)).commit;
  const { base, head } = asItIs ? { base: asItIs, head: asItIs } : await revisionsToCompare(site, options);
  return judgeExisting(
    session,
    site,
    { task, overrides: options, folder, base: { commit: base, hasUncommittedWork: false } },
    head,
  );
}
