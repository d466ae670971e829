// How the project's tests fare in a workspace, beside the same command as the user would run it.
import { existingChangeAgent } from "../../agents/existing.js";
import { Task } from "../../config/task-file.js";
import type { Contract } from "../../core/contract.js";
import type { BaseReport } from "../../core/ports/judge.js";
import { commitWorkingTree } from "../../workspaces/starting-point.js";
import { draftContract } from "../contract/contract.js";
import { type OpenProject, portsFor } from "../session/project.js";
import type { Session } from "../session/session.js";

/** Runs the checks on the user's files as they are. Where isolation is required, nothing runs outside a workspace. */
export async function tryChecks(session: Session, project: OpenProject): Promise<BaseReport & { contract: Contract }> {
  const { options, config } = session;
  const base = await commitWorkingTree(project.objectStore);
  const contract = await draftContract(session, project, {
    task: Task.parse({ prompt: "doctor" }),
    overrides: {},
    folder: "",
    base,
    agent: "none",
    advisory: true,
  });
  const silent = { started: async (): Promise<void> => {}, finished: async (): Promise<void> => {} };
  const { judge } = portsFor(session, project, contract, existingChangeAgent(base.commit));
  const request = { contract, observer: silent, signal: options.signal ?? new AbortController().signal };
  const runsPlainly = (options.isolation ?? config.isolation) !== "required";
  return { contract, ...(await judge.checkBase(request, { runsPlainly })) };
}
