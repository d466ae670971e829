import { findCommit } from "../system/git/checkout.js";
import { type ObjectStore, snapshotCheckout, withOwnIndex } from "../system/git/object-store.js";

export interface StartingPoint {
  commit: string;
  hasUncommittedWork: boolean;
}

/** The user's files as they are, as a commit: HEAD itself where nothing is uncommitted. */
export async function commitOfCheckout(objectStore: ObjectStore): Promise<StartingPoint> {
  const { git, checkout } = objectStore;
  const [tree, head] = await Promise.all([
    snapshotCheckout(objectStore),
    checkout.repository && findCommit(checkout.repository, "HEAD"),
  ]);
  if (head && tree === (await git.text("rev-parse", `${head}^{tree}`)))
    return { commit: head, hasUncommittedWork: false };
  const commit = await git.text("commit-tree", tree, ...(head ? ["-p", head] : []), "-m", "Record uncommitted work");
  return { commit, hasUncommittedWork: checkout.repository !== null };
}

/** A commit like `base`, but with another folder's files in place of the folder that the checkout was opened at. */
export async function commitWithFolder(objectStore: ObjectStore, base: string, other: string): Promise<string> {
  const { folder } = objectStore.checkout;
  const there = objectStore.git.with({ cwd: other, env: { GIT_WORK_TREE: other } });
  const before = await objectStore.git.maybe("rev-parse", "--verify", "--quiet", `${base}:${folder}`);
  const tree = await withOwnIndex(objectStore, there, async (git) => {
    // A tracked file stays tracked, even where it is ignored.
    await git.text("read-tree", before ?? "--empty");
    await git.text("add", "--all");
    const own = await git.text("write-tree");
    if (folder === "") return own;
    await git.text("read-tree", base);
    await git.text("rm", "-rfq", "--cached", "--ignore-unmatch", "--", folder);
    await git.text("read-tree", `--prefix=${folder}/`, own);
    return git.text("write-tree");
  });
  return objectStore.git.text("commit-tree", tree, "-p", base, "-m", "Record a folder under review");
}
