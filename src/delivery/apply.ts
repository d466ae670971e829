import { UsageError } from "../core/errors.js";
import { firstLine } from "../core/text.js";
import { GitError } from "../system/git/git.js";
import { type ObjectStore, workingGit } from "../system/git/object-store.js";

/** Applies a patch to the user's files, wholly or not at all. The index stays as it is. */
export async function applyPatch(objectStore: ObjectStore, patch: Buffer): Promise<"applied" | "already_applied"> {
  const git = workingGit(objectStore).with({ stdin: patch });
  try {
    await git.text("apply", "--whitespace=nowarn");
    return "applied";
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if ((await git.maybe("apply", "--reverse", "--check")) !== null) return "already_applied";
    throw new UsageError(
      `the change no longer fits the files in ${objectStore.checkout.root}: ${firstLine(error.stderr).replace(/^error: /, "")}`,
      "Nothing was changed. Run the task again on the files as they are now.",
    );
  }
}
