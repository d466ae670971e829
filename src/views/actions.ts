// What people did to a run, and what they stand to lose by what they can do next.
import { z } from "zod";
import { LineComment } from "../core/run/carried.js";
import { openRequestOf } from "../core/run/continuation.js";
import type { TaskControl } from "../core/run/controls.js";
import type { Action, RunState } from "../core/run/run-state.js";
import { listed } from "../core/text.js";

const WORDS = {
  approval_granted: "approved",
  task_revised: "asked for changes",
  task_rejected: "rejected",
  task_released: "released",
  goal_changed: "changed the goal",
  task_rolled_back: "rolled back",
  stop_requested: "stopped",
  task_resumed: "resumed",
  merge_requested: "asked to merge",
  task_restored: "went back to an earlier change",
} as const satisfies Partial<Record<Action["type"], string>>;

export const ActionSummary = z.strictObject({
  action: z.enum(Object.values(WORDS)),
  by: z.string(),
  reason: z.string(),
  at: z.string(),
  comments: z.array(LineComment),
});
export type ActionSummary = z.infer<typeof ActionSummary>;

export const RevisionSummary = z.strictObject({
  of_run_id: z.string(),
  by: z.string(),
  text: z.string(),
  comments: z.array(LineComment),
});
export type RevisionSummary = z.infer<typeof RevisionSummary>;

export function actionsOf({ actions }: RunState): ActionSummary[] {
  const words: Partial<Record<Action["type"], ActionSummary["action"]>> = WORDS;
  return actions.flatMap((event) => {
    const { type, by, reason, at } = event;
    const action = words[type];
    return action ? { action, by, reason, at, comments: "comments" in event ? event.comments : [] } : [];
  });
}

export function revisionSummaryOf(run: RunState): RevisionSummary | null {
  const open = openRequestOf(run);
  if (!open) return null;
  const { by, reason, comments } = open.request;
  return { of_run_id: open.reviewed.runId, by, text: reason, comments };
}

/** A change that is discarded can no longer be approved as it is. It stays in the ledger, and can still be read. */
export function discardedBy(control: TaskControl, run: RunState, latest: RunState): string[] {
  const { attempts, delivery, forgeState, state } = latest;
  const paths = attempts.at(-1)?.candidate?.changes.map(({ path }) => path) ?? [];
  const change = paths.length > 0 ? [`the change to ${listed(paths)}`] : [];
  const pull = forgeState.pull && !forgeState.end ? [`pull request #${forgeState.pull.number}`] : [];
  switch (control) {
    case "approve":
      return run.runId === latest.runId ? [] : [`the revision in run ${latest.runId}`];
    case "revise":
    case "resume":
      return [];
    case "stop":
      return state === "running" ? ["the step that is under way"] : [];
    case "release":
    case "goal":
      return change;
    case "reject":
      return [...change, ...pull];
    case "rollback":
      return [
        ...change,
        ...pull,
        ...(delivery?.branch ? [`the branch ${delivery.branch}`] : []),
        ...(forgeState.pushed.length > 0 ? ["its branch on the forge"] : []),
        "its workspaces",
      ];
  }
}
