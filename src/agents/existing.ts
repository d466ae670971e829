import type { Agent } from "../core/ports/agent.js";
import { reportOf } from "./report.js";

/** A change that someone has made already, as the one candidate of a run. */
export function existingChange(tree: string): Agent {
  return async () => ({ report: reportOf("finished", ""), transcript: "", tree });
}
