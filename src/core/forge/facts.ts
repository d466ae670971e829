// What the ledger holds of a forge's answers.
import { z } from "zod";
import { ChangeRequest } from "../run/carried.js";

export const ForgeAction = z.enum(["offer", "arm", "disarm", "rerun", "merge", "close", "delete_branch"]);
export type ForgeAction = z.infer<typeof ForgeAction>;

export const PullRequestLink = z.strictObject({ number: z.int(), url: z.string() });
export type PullRequestLink = z.infer<typeof PullRequestLink>;

export const PullRequest = z.strictObject({
  state: z.enum(["open", "closed", "merged"]),
  head: z.string(),
  /** The branch that it would be merged into. */
  target: z.string(),
  has_conflicts: z.boolean(),
  /** Merging it now would not go round the branch's protection, even with a token that could. */
  is_ready: z.boolean(),
  merge_commit: z.string().nullable(),
  /** It is in a merge queue, which tests it on the latest base. */
  is_queued: z.literal(true).optional(),
});
export type PullRequest = z.infer<typeof PullRequest>;

export const CiCheck = z.strictObject({
  name: z.string(),
  state: z.enum(["pending", "needs_approval", "passed", "failed"]),
  /** What a check that failed says of itself. */
  detail: z.string(),
  /** With this, the forge can run it again. A check that has had a second go has none. */
  rerun_id: z.int().nullable(),
});
export type CiCheck = z.infer<typeof CiCheck>;

export const Observation = z.strictObject({
  /** Of the branch that the change is meant for. */
  tip: z.string(),
  /** An unpublished base holds work that this branch does not. */
  base: z.enum(["current", "moved", "unpublished"]),
  pull: PullRequest.nullable(),
  merged_tree: z.string().nullable(),
  /** Those on this run's commit, apart from our own status. */
  checks: z.array(CiCheck),
  /** The oldest review that asks for changes, and that no run has answered. */
  change_request: ChangeRequest.optional(),
});
export type Observation = z.infer<typeof Observation>;

export const Arming = z.strictObject({
  /** `unguarded`: the branch requires nothing that the forge could wait for. */
  outcome: z.enum(["armed", "unguarded", "refused"]),
  reason: z.string(),
});
export type Arming = z.infer<typeof Arming>;
