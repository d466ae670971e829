import { findCommit } from "../system/checkout.js";
import { type Shadow, snapshotCheckout } from "../system/shadow.js";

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
