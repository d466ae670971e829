// How a change stands to the branch that it is meant for.
import { z } from "zod";
import { touchedPaths } from "../change.js";
import type { RunState } from "../run/run-state.js";
import { finalChangeOf } from "../run/without-uncommitted.js";
import { listed } from "../text.js";

export const MergeStatus = z.strictObject({
  /** A change that is `ready` stands on the target's files as they are. One that is `behind` fits, and must be verified again. */
  state: z.enum(["merged", "ready", "behind", "conflicting"]),
  target: z.string(),
  /** How it was merged, and the commit that has it, where that is known. */
  how: z.enum(["merge", "squash", "rebase", "apply", "pull request"]).optional(),
  commit: z.string().optional(),
  /** That commit has only a part of it. */
  is_partial: z.literal(true).optional(),
  conflicts: z.array(z.string()).optional(),
  /** The tasks that must be merged first, in order. */
  after: z.array(z.string()).optional(),
  /** Why `merge` would leave it out for now. */
  obstacle: z.string().optional(),
});
export type MergeStatus = z.infer<typeof MergeStatus>;

/** Another task whose change touches these files too. */
export const Overlap = z.strictObject({ run_id: z.string(), task_id: z.string(), files: z.array(z.string()) });
export type Overlap = z.infer<typeof Overlap>;

/** A commit that the target has gained since a change's base. */
export interface LaterCommit {
  commit: string;
  message: string;
  /** How much of the change's edits it makes, from 0 to 1. */
  share: number;
  /** It has all the same lines, but in other places: the change would still add to it. */
  isElsewhere: boolean;
}

type Copy = Pick<MergeStatus, "how" | "commit" | "is_partial">;

/** Common lines, such as a closing brace, are shared by any two changes. */
const MIN_SHARE_IF_APPLIED = 0.25;
const MIN_SHARE = 0.5;

/**
 * The commit that has a copy of the run's change. With no `how`, it is only much alike: it may be the person's own work,
 * so the change does not count as merged.
 */
export function copyAmong(
  commits: readonly LaterCommit[],
  { runId, wasApplied }: Pick<RunState, "runId" | "wasApplied">,
): Copy | null {
  const found = ({ commit, share }: LaterCommit, how?: Copy["how"]): Copy => ({
    commit,
    ...(how && { how }),
    ...(share < 1 && { is_partial: true as const }),
  });
  const trailer = `Cbc-Run: ${runId}`;
  const named = commits.find(({ message }) => message.includes(trailer));
  // A squash indents the messages that it gathers.
  if (named) return found(named, named.message.includes(`\n${trailer}`) ? "rebase" : "squash");
  const [best] = commits
    .filter(({ message, isElsewhere }) => !message.includes("Cbc-Run: ") && (wasApplied || !isElsewhere))
    .sort((a, b) => b.share - a.share);
  if (!best) return null;
  if (wasApplied && best.share >= MIN_SHARE_IF_APPLIED) return found(best, "apply");
  if (best.share === 1) return found(best, "squash");
  return best.share > MIN_SHARE ? found(best) : null;
}

/** Why a person's uncommitted work keeps the run's change from being merged, or null. */
export function uncommittedWorkIn(run: RunState, uncommitted: readonly string[]): string | null {
  const paths = touchedPaths(finalChangeOf(run)?.candidate.changes ?? []).filter((path) => uncommitted.includes(path));
  return paths.length > 0 ? `you have uncommitted work in ${listed(paths)}` : null;
}

/** What the ledger alone says: of a merge that cbc made, and of a pull request as cbc last saw it. */
export function recordedStatusOf({ merge, contract, forgeState }: RunState): MergeStatus | null {
  if (merge?.type === "change_merged")
    return { state: "merged", target: merge.target, how: "merge", commit: merge.commit };
  const { end, observation, offeredAt } = forgeState;
  const target = contract.forge?.branch;
  if (target === undefined) return null;
  if (end?.type === "pull_request_merged")
    return { state: "merged", target, how: "pull request", ...(end.commit && { commit: end.commit }) };
  if (end || offeredAt === null || !observation) return null;
  const state = observation.pull?.has_conflicts ? "conflicting" : observation.base === "current" ? "ready" : "behind";
  return { state, target };
}
