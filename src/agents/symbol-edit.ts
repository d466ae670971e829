import type { Agent } from "../core/ports/agent.js";
import type { FileEdit, Repository } from "../core/ports/repository.js";
import { reportOf } from "./report.js";

/** One edit of one file, worked out beforehand. It claims nothing: the checks decide. */
export function symbolEdit(repository: Repository, edit: FileEdit): Agent {
  return async ({ contract }) => {
    const { tree } = await repository.revision(await repository.edit(contract.base, [edit]));
    return { report: reportOf("finished", contract.title), transcript: "", tree };
  };
}
