import type { AgentSpec } from "../core/agent-spec.js";
import { UsageError } from "../core/errors.js";
import { joinPath } from "../core/paths.js";
import type { Agent } from "../core/ports/agent.js";
import { reportOfLastMessage } from "./report.js";

/** Plays scripted edits: an entry for each attempt of the task and each of its lanes, the last repeating. */
export function replayAgent({ replay = [] }: AgentSpec): Agent {
  const last = replay.at(-1)?.at(-1);
  if (!last)
    throw new UsageError(
      "the replay agent has nothing to play",
      "Name a file with replay_file in the task, or with --replay-file.",
    );

  return ({ workspaces, parent, contract, attemptsBefore, attempt, lane }) =>
    workspaces.use("author", parent, async (workspace) => {
      const candidates = replay[attemptsBefore + attempt - 1] ?? replay.at(-1);
      const { summary, claimed_success, writes, deletes } = candidates?.[lane - 1] ?? candidates?.at(-1) ?? last;
      for (const path of deletes) await workspace.write(joinPath(contract.folder, path), null);
      for (const { path, content, executable } of writes)
        await workspace.write(joinPath(contract.folder, path), content, executable);
      return {
        report: reportOfLastMessage(summary, { claimed_success }),
        transcript: summary,
        ...(await workspace.snapshot()),
      };
    });
}
