import type { LeftOut } from "../core/left-out.js";
import { joinPath } from "../core/paths.js";
import { findCommit } from "../system/git/checkout.js";
import { type ObjectStore, withOwnIndex, workingGit } from "../system/git/object-store.js";
import { snapshotCheckout, snapshotFolder } from "../system/git/snapshot.js";

export interface StartingPoint {
  commit: string;
  hasUncommittedWork: boolean;
  leftOut?: LeftOut[];
}

/** The user's files as they are, as a commit: HEAD itself where nothing is uncommitted. */
export async function commitWorkingTree(objectStore: ObjectStore): Promise<StartingPoint> {
  const { git, checkout } = objectStore;
  const [{ tree, leftOut }, head] = await Promise.all([
    snapshotCheckout(objectStore),
    checkout.repository && findCommit(checkout.repository, "HEAD"),
  ]);
  const rest = leftOut.length > 0 ? { leftOut } : {};
  if (head && tree === (await git.text("rev-parse", `${head}^{tree}`)))
    return { commit: head, hasUncommittedWork: false, ...rest };
  const commit = await git.text("commit-tree", tree, ...(head ? ["-p", head] : []), "-m", "Record uncommitted work");
  return { commit, hasUncommittedWork: checkout.repository !== null, ...rest };
}

/** A commit like `base`, but with another folder's files in place of the folder that the checkout was opened at. */
export async function commitWithFolder(
  objectStore: ObjectStore,
  base: string,
  other: string,
): Promise<{ commit: string; leftOut: LeftOut[] }> {
  const { folder, repository } = objectStore.checkout;
  const before = await objectStore.git.maybe("rev-parse", "--verify", "--quiet", `${base}:${folder}`);
  // With the user's config, so that what their filters encrypt is encrypted here too.
  const env = { GIT_WORK_TREE: other, GIT_DIR: repository?.gitDir ?? objectStore.gitDir };
  return withOwnIndex(objectStore, workingGit(objectStore).with({ cwd: other, env }), async (git) => {
    // A tracked file stays tracked, even where it is ignored.
    await git.text("read-tree", before ?? "--empty");
    const own = await snapshotFolder(objectStore, git, other);
    if (folder !== "") {
      await git.text("read-tree", base);
      await git.text("rm", "-rfq", "--cached", "--ignore-unmatch", "--", folder);
      await git.text("read-tree", `--prefix=${folder}/`, own.tree);
    }
    const tree = await git.text("write-tree");
    return {
      commit: await objectStore.git.text("commit-tree", tree, "-p", base, "-m", "Record a folder under review"),
      leftOut: own.leftOut.map((file) => ({ ...file, path: joinPath(folder, file.path) })),
    };
  });
}
