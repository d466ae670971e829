import { findCommit } from "../system/checkout.js";
import { type Shadow, snapshotCheckout, withOwnIndex } from "../system/shadow.js";

export interface StartingPoint {
  commit: string;
  hasUncommittedWork: boolean;
}

/** The user's files as they are, as a commit: HEAD itself where nothing is uncommitted. */
export async function commitOfCheckout(shadow: Shadow): Promise<StartingPoint> {
  const { git, checkout } = shadow;
  const [tree, head] = await Promise.all([
    snapshotCheckout(shadow),
    checkout.repository && findCommit(checkout.repository, "HEAD"),
  ]);
  if (head && tree === (await git.text("rev-parse", `${head}^{tree}`)))
    return { commit: head, hasUncommittedWork: false };
  const commit = await git.text("commit-tree", tree, ...(head ? ["-p", head] : []), "-m", "Record uncommitted work");
  return { commit, hasUncommittedWork: checkout.repository !== null };
}

/** A commit like `base`, but with another folder's files in place of the folder that the checkout was opened at. */
export async function commitWithFolder(shadow: Shadow, base: string, other: string): Promise<string> {
  const { folder } = shadow.checkout;
  const there = shadow.git.with({ cwd: other, env: { GIT_WORK_TREE: other } });
  const before = await shadow.git.maybe("rev-parse", "--verify", "--quiet", `${base}:${folder}`);
  const tree = await withOwnIndex(shadow, there, async (git) => {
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
  return shadow.git.text("commit-tree", tree, "-p", base, "-m", "Record a folder under review");
}
