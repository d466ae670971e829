import { z } from "zod";

/** One file of a diff. `old_path` is null for an added file, and differs from `path` for a renamed one. */
export const FileChange = z.strictObject({
  path: z.string(),
  old_path: z.string().nullable(),
  status: z.enum(["added", "modified", "renamed", "deleted"]),
  lines: z.int(),
});
export type FileChange = z.infer<typeof FileChange>;

/** Every path that a diff touches, with both names of a renamed file. */
export function touchedPaths(changes: readonly FileChange[]): string[] {
  return changes.flatMap(({ path, old_path }) => (old_path !== null && old_path !== path ? [old_path, path] : [path]));
}
