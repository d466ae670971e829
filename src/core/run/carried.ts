// A run may go on from a commit: one that was pushed, rebased or sent back for changes, or that a person went back to.
import { z } from "zod";
import { Check } from "../contract.js";

export const LineComment = z.strictObject({
  /** As the diff names it, from the repository's root. */
  path: z.string(),
  /** Null for a comment on the whole file. */
  line: z.int().min(1).nullable(),
  /** Whether the line is counted in the changed file, or in the file as it was. */
  side: z.enum(["new", "old"]),
  text: z.string(),
});
export type LineComment = z.infer<typeof LineComment>;

/** What a person wants different in a change that they have read. */
export const ChangeRequest = z.strictObject({
  by: z.string(),
  reason: z.string(),
  comments: z.array(LineComment),
  /** The review on the forge that it comes from. */
  review_id: z.int().optional(),
});
export type ChangeRequest = z.infer<typeof ChangeRequest>;

/** Files that a run starts with, in place of its base's. With no conflict and no request, they are judged as they are. */
export const Carried = z.strictObject({
  commit: z.string(),
  /** The edits that did not fit, as patches. These files are as the base has them. */
  conflicts: z.array(z.strictObject({ path: z.string(), detail: z.string() })),
  /** The run whose change it is. The default is the one before. */
  from_run_id: z.string().optional(),
  request: ChangeRequest.optional(),
  /** The oracles of the changes that were merged with it. It must not break them. */
  checks: z.array(Check).optional(),
  /** It counts once these very files have a verdict that is no worse than it was in that run. */
  approval: z.strictObject({ by: z.string(), reason: z.string(), keep_tests: z.literal(true).optional() }).optional(),
});
export type Carried = z.infer<typeof Carried>;
