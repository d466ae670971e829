import { resolve } from "node:path";
import { TOKEN_VARIABLE } from "../../config/forge-config.js";
import { looksLikeAddress } from "../../core/address.js";
import { ANY_AGENT, type Contract } from "../../core/contract.js";
import { UsageError } from "../../core/errors.js";
import { issueReferenceIn } from "../../core/forge/issue.js";
import { remoteBranchOf } from "../../delivery/forge/publisher.js";
import { isFile, isFolder } from "../../system/files.js";
import type { RunResult } from "../../views/result.js";
import { type AgentSelection, NoAgentError } from "../contract/agent-choice.js";
import { type Order, savedOptionsIn } from "../contract/order.js";
import { withIssue } from "../forge/issue.js";
import { accessTo } from "../forge/login.js";
import { mergeStatuses } from "../merge/status.js";
import { findRun, latestRunOf } from "../queries/history.js";
import { agentSelectionOf, contractOf, orderOf } from "../runs/preparation.js";
import { readTask, type SolveOptions, taskOfGoal } from "../runs/run.js";
import { openProject } from "../session/project.js";
import { type Session, withSession } from "../session/session.js";
import { missingSetupError, projectFrom } from "../team/clones.js";
import { checkoutOf } from "../team/origin.js";
import { queueOnce, type Repeatable } from "./queue-once.js";

export interface SubmitOptions extends Omit<SolveOptions, "workspaceInPlace" | "mode">, Repeatable {
  /** What should change in `repository`, which may also be an address to clone. Give this or `taskFile`. */
  goal?: string;
  taskFile?: string;
  /** Who asks. It is recorded in the task's metadata, as `submitted_by`. */
  by?: string;
  mode?: "baseline" | "treatment";
  /** A run or task. This one starts from that task's verified change, and is never delivered before it. */
  after?: string;
}

/** Queues a task, from the files as they are now. It is checked at once, and no agent is called. */
export async function submit(options: SubmitOptions): Promise<RunResult> {
  const { goal, taskFile, repository, verify } = options;
  if (goal === undefined && taskFile !== undefined && issueReferenceIn(taskFile) && !isFile(taskFile))
    return submit({ ...options, goal: taskFile, taskFile: undefined });
  const usage = "Use `cbc submit TASK.yaml`, or `cbc submit --repository DIR --goal TEXT`.";
  if (taskFile === undefined && goal === undefined) throw new UsageError("there is nothing to submit", usage);
  if (taskFile !== undefined && (goal ?? repository ?? verify) !== undefined)
    throw new UsageError("a task file names its own goal, repository and oracles", usage);
  if (taskFile?.includes(" ") && !isFile(taskFile))
    throw new UsageError(`there is no task file "${taskFile}"`, "If that is a goal, put --goal before it.");
  if (options.after !== undefined && options.base !== undefined)
    throw new UsageError("--after starts from that task's change, so it takes no --base", "Leave one of them out.");
  const task = taskFile === undefined ? taskOfGoal(goal ?? "", verify) : readTask(taskFile);
  const named = taskFile === undefined ? (repository ?? ".") : task.workspace;
  const isAddress = looksLikeAddress(named) && !isFolder(named);
  // In full, since the same words in another folder are another request.
  const place = isAddress ? named : resolve(named);
  const request = { task, choices: savedOptionsIn(options), after: options.after };

  return withSession(options, (session) =>
    queueOnce(session, { ...options, repository: place }, request, async () => {
      const project = await (isAddress ? projectFrom : openProject)(session, named);
      const asked = taskFile === undefined ? await withIssue(session, project, task) : task;
      const order = await orderOf(project, asked, taskFile === undefined ? "" : project.checkout.folder, options);
      const draft = await contractOf(session, project, order, likelyAgents(session, order));
      const contract = options.after === undefined ? draft : await buildingOn(session, options.after, draft);
      if (contract.forge && accessTo(session, contract.forge).token === null)
        options.onNotice?.(`There is no ${TOKEN_VARIABLE} here. The worker will need one for ${contract.forge.url}.`);
      const lack = (session.isShared || project.clone) && (await missingSetupError(project, contract));
      if (lack) options.onNotice?.(`Warning: ${lack.message}. ${lack.hint}`);
      return { project, order, contract };
    }),
  );
}

async function buildingOn(session: Session, id: string, draft: Contract): Promise<Contract> {
  const earlier = await latestRunOf(session, (await findRun(session, id)).task_id);
  const { taskId, contract } = earlier;
  const refusal = (why: string, hint: string): UsageError =>
    new UsageError(`no task can follow ${taskId} here: ${why}`, hint);
  if (contract.advisory || contract.experiment)
    throw refusal("it delivers no change", "Name a commit with --base instead.");
  if (contract.delivery === "none" && draft.delivery !== "none")
    throw refusal("its delivery is `none`", `Take its change with \`cbc apply ${taskId}\`, and leave --after out.`);
  if ((checkoutOf(session, earlier) ?? contract.repository) !== draft.repository)
    throw refusal(`it is a task of ${contract.repository}`, "Submit both for the same repository.");
  const status = await mergeStatuses(session)(earlier);
  // Its own commit may be far behind by now.
  if (status?.state === "merged" && !contract.forge)
    throw refusal(`it is merged into ${status.target} already`, `Use --base ${status.target} instead.`);
  const after = { task_id: taskId, ...(contract.forge && { branch: remoteBranchOf(earlier) }) };
  return { ...draft, target: contract.target, after };
}

/** The worker may have an agent where this process has none. */
function likelyAgents(session: Session, order: Order): AgentSelection {
  try {
    return agentSelectionOf(session, order, "submitted");
  } catch (error) {
    if (!(error instanceof NoAgentError)) throw error;
    session.options.onNotice?.("No coding agent was found here. The task will get the one that its worker finds.");
    return { agent: ANY_AGENT, gearbox: null, reviewer: null };
  }
}
