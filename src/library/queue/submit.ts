import { TOKEN_VARIABLE } from "../../config/forge-config.js";
import { looksLikeAddress } from "../../core/address.js";
import { ANY_AGENT } from "../../core/contract.js";
import { UsageError } from "../../core/errors.js";
import { isFile, isFolder } from "../../system/files.js";
import type { RunResult } from "../../views/result.js";
import { type AgentSelection, NoAgentError } from "../contract/agent-choice.js";
import { type Order, savedOptionsIn } from "../contract/order.js";
import { tokenIn } from "../forge/forge.js";
import { agentSelectionOf, contractOf, orderOf } from "../runs/preparation.js";
import { readTask, type SolveOptions, taskOfGoal } from "../runs/run.js";
import { openProject } from "../session/project.js";
import { type Session, withSession } from "../session/session.js";
import { missingSetupError, projectFrom } from "../team/clones.js";
import { queueOnce, type Repeatable } from "./queue-once.js";

export interface SubmitOptions extends Omit<SolveOptions, "workspaceInPlace" | "mode">, Repeatable {
  /** What should change in `repository`, which may also be an address to clone. Give this or `taskFile`. */
  goal?: string;
  taskFile?: string;
  /** Who asks. It is recorded in the task's metadata, as `submitted_by`. */
  by?: string;
  mode?: "baseline" | "treatment";
}

/** Queues a task, from the files as they are now. It is checked at once, and no agent is called. */
export async function submit(options: SubmitOptions): Promise<RunResult> {
  const { goal, taskFile, repository, verify } = options;
  const usage = "Use `cbc submit TASK.yaml`, or `cbc submit --repository DIR --goal TEXT`.";
  if (taskFile === undefined && goal === undefined) throw new UsageError("there is nothing to submit", usage);
  if (taskFile !== undefined && (goal ?? repository ?? verify) !== undefined)
    throw new UsageError("a task file names its own goal, repository and oracles", usage);
  if (taskFile?.includes(" ") && !isFile(taskFile))
    throw new UsageError(`there is no task file "${taskFile}"`, "If that is a goal, put --goal before it.");
  const task = taskFile === undefined ? taskOfGoal(goal ?? "", verify) : readTask(taskFile);

  return withSession(options, (session) =>
    queueOnce(session, options, { task, choices: savedOptionsIn(options) }, async () => {
      const place = taskFile === undefined ? (repository ?? ".") : task.workspace;
      const project = await (looksLikeAddress(place) && !isFolder(place) ? projectFrom : openProject)(session, place);
      const order = await orderOf(project, task, taskFile === undefined ? "" : project.checkout.folder, options);
      const contract = await contractOf(session, project, order, likelyAgents(session, order));
      if (contract.forge && tokenIn(session) === null)
        options.onNotice?.(`There is no ${TOKEN_VARIABLE} here. The worker will need one for ${contract.forge.url}.`);
      const lack = (session.isShared || project.clone) && (await missingSetupError(project, contract));
      if (lack) options.onNotice?.(`Warning: ${lack.message}. ${lack.hint}`);
      return { project, order, contract };
    }),
  );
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
