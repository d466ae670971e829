import type { Agent } from "../core/ports/agent.js";
import type { Repository } from "../core/ports/repository.js";
import { reportOf } from "./report.js";

/** A change that someone has made already, as the one candidate of a run. */
export function existingChangeAgent(tree: string): Agent {
  return async () => ({ report: reportOf("finished", ""), transcript: "", tree });
}

/** The same, for a change that the run starts with: one that was pushed, or rebased. */
export function parentTreeAgent(repository: Repository): Agent {
  return async (assignment) => existingChangeAgent((await repository.revision(assignment.parent)).tree)(assignment);
}
