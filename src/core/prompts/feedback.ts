// What an agent is told of a task's earlier runs: by people, and by the forge.
import { relativeTo } from "../paths.js";
import type { ChangeRequest } from "../run/carried.js";
import { lineageOf, requestsBehind } from "../run/continuation.js";
import type { RunState } from "../run/run-state.js";
import { fenced } from "../text.js";
import { placeOf } from "../verdict/finding.js";

const MAX_ITEMS = 12;

/** Empty unless people have asked for changes. Their words are given whole. */
export function requestedChanges(run: RunState): string {
  const requests = requestsBehind(run);
  if (requests.length === 0) return "";
  const describe = ({ by, reason, comments }: ChangeRequest, index: number): string => {
    const onLines = comments.map(({ path, line, side, text }) => {
      const place = placeOf({ path: relativeTo(run.contract.folder, path), line });
      return `${place}${side === "old" ? " (before the change)" : ""}: ${text}`;
    });
    return `Request ${index + 1}, from ${by}:\n${fenced([reason, ...onLines].filter(Boolean).join("\n\n"))}`;
  };
  return [
    "A person read a change for this goal, and asked for the following. It adds to the goal, and where two differ, " +
      "the later one holds. Line numbers are those of the change that they read.",
    ...requests.map(describe),
  ].join("\n\n");
}

/** Why people turned down earlier changes for this goal, where they said. */
export function rejections(run: RunState): string {
  return lineageOf(run)
    .flatMap(({ actions }) => actions)
    .filter(({ type, reason }) => (type === "task_rejected" || type === "task_rolled_back") && reason.trim() !== "")
    .map(({ reason }) => fenced(reason))
    .join("\n\n");
}

/** Empty unless the run is there to fix a conflict, or CI. */
export function forgeFeedback({ carried, cause, before }: RunState): string {
  const told = (intro: string, items: readonly (readonly [name: string, detail: string])[]): string =>
    items.length === 0
      ? ""
      : [intro, ...items.slice(0, MAX_ITEMS).map(([name, text]) => fenced(`${name}\n${text}`))].join("\n\n");
  if (carried) {
    return told(
      "This goal was met once, but the base has moved since. The edits that still fit are in the folder. " +
        "These did not fit, so their files are as the new base has them. Redo them, and keep what the base has gained.",
      carried.conflicts.map(({ path, detail }) => [path, detail]),
    );
  }
  const checks = (cause === "remediation" && before?.forgeState.observation?.checks) || [];
  return told(
    "The change passed the checks here, but the pull request's own CI failed. This is what it said:",
    checks.filter(({ state }) => state === "failed").map(({ name, detail }) => [name, detail]),
  );
}
