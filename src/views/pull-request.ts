import { z } from "zod";
import type { LedgerEvent } from "../core/ledger/events.js";
import type { RunState } from "../core/run/run-state.js";
import { listed } from "../core/text.js";
import { shortId } from "./style.js";

/** As cbc last saw it. */
export const PullRequestSummary = z.strictObject({
  number: z.int(),
  url: z.string(),
  state: z.enum(["open", "merged", "closed"]),
  /** It merges with no person: the forge will do it, or cbc where the forge would wait for nothing. */
  auto_merge: z.boolean(),
  merge_commit: z.string().nullable(),
  /** Whether the merge gave exactly a tree that was verified. */
  merged_as_verified: z.boolean().nullable(),
});
export type PullRequestSummary = z.infer<typeof PullRequestSummary>;

export function pullRequestOf({ forgeState: { pull, end, arming }, state }: RunState): PullRequestSummary | null {
  const merge = end?.type === "pull_request_merged" ? end : null;
  const isFollowed = state === "running" || state === "waiting_capacity";
  return (
    pull && {
      ...pull,
      state: merge ? "merged" : end ? "closed" : "open",
      auto_merge: !end && (arming?.outcome === "armed" || (arming?.outcome === "unguarded" && isFollowed)),
      merge_commit: merge?.commit ?? null,
      merged_as_verified: merge?.as_verified ?? null,
    }
  );
}

export function forgeProgress(event: LedgerEvent): string | null {
  switch (event.type) {
    case "change_rebased": {
      const conflicts = listed(event.carried?.conflicts.map(({ path }) => path) ?? []);
      return `The base has moved to ${shortId(event.onto)}${conflicts && `, with conflicts in ${conflicts}`}.`;
    }
    case "pull_request_offered":
      return `Pull request #${event.pull.number}: ${event.pull.url}`;
    case "auto_merge_answered":
      return event.arming.outcome === "armed"
        ? "Auto-merge is armed."
        : `Auto-merge is not armed: ${event.arming.reason}.`;
    case "auto_merge_disarmed":
      return "Auto-merge is disarmed.";
    case "ci_rerun":
      return `CI failed, and runs once more: ${listed(event.checks)}.`;
    case "forge_deferred":
      return `Waiting, since ${event.reason}.`;
    case "pull_request_merged":
      return `Merged${event.commit ? ` as ${shortId(event.commit)}` : ""}.`;
    case "pull_request_closed":
      return "The pull request is closed.";
    default:
      return null;
  }
}
