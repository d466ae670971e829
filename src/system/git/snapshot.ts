// The user's files as they are now, as a tree in our object store. Their own index is only copied.
import { cpSync, existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../../core/collections.js";
import { UsageError } from "../../core/errors.js";
import type { LeftOut } from "../../core/left-out.js";
import { folderOf } from "../../core/paths.js";
import type { Snapshot } from "../../core/ports/workspace.js";
import { listed } from "../../core/text.js";
import { contentOnDisk, mustStayOut } from "../credentials.js";
import { contains, readIfPresent } from "../files.js";
import { findCommit, openCheckout, type UserRepository } from "./checkout.js";
import { filtersOf, withRequiredFilters } from "./filters.js";
import type { Git } from "./git.js";
import { type ObjectStore, openedOn, withOwnIndex, workingGit } from "./object-store.js";
import {
  type IndexEntry,
  isEmptyBlob,
  isPresent,
  isReadable,
  readWorkingTree,
  SUBMODULE_MODE,
  setEntries,
  updateIndex,
} from "./working-tree.js";

const OPERATIONS = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

export function snapshotCheckout(objectStore: ObjectStore): Promise<Snapshot> {
  const { root, repository } = objectStore.checkout;
  return withOwnIndex(objectStore, workingGit(objectStore), (git, index) => {
    const theirs = repository && join(repository.gitDir, "index");
    // The index's own time tells git which files may have changed since it was written.
    if (theirs && existsSync(theirs)) cpSync(theirs, index, { preserveTimestamps: true });
    return snapshotFolder(objectStore, git, root);
  });
}

/** `indexed` is git on that folder, with an index that says what is tracked there. */
export async function snapshotFolder(objectStore: ObjectStore, indexed: Git, root: string): Promise<Snapshot> {
  const { repository } = objectStore.checkout;
  const [{ tracked, untracked, repositories }, filters] = await Promise.all([
    readWorkingTree(indexed, root),
    filtersOf(objectStore),
  ]);
  const git = withRequiredFilters(indexed, filters, "clean");
  refuseConflicts(tracked, repository);

  const holdsCredentials = (path: string): boolean => mustStayOut(path, contentOnDisk(join(root, path)));

  // In a sparse checkout a flagged file is absent, and that is no edit.
  const flagged = tracked.filter(({ path, isFlagged }) => isFlagged && isPresent(join(root, path)));
  const leftOut: LeftOut[] = repositories
    .filter((path) => !isLinkedWorktree(join(root, path), repository))
    .map((path) => ({ path, reason: "repository" }));
  // Git takes the files in such a folder for unchanged.
  for (const path of unique(tracked.map((file) => folderOf(file.path))))
    if (isPresent(join(root, path)) && !isReadable(join(root, path))) leftOut.push({ path, reason: "unreadable" });
  for (const path of untracked) {
    if (!isReadable(join(root, path))) leftOut.push({ path, reason: "unreadable" });
    else if (holdsCredentials(path)) leftOut.push({ path, reason: "credentials" });
  }
  const intended = (await intendedAmong(git, root, tracked)).filter(holdsCredentials);
  for (const path of intended) leftOut.push({ path, reason: "credentials" });
  await updateIndex(git, ["--force-remove"], intended);
  // People flag a tracked file in order to keep their own credentials in it.
  for (const { path, id } of flagged) {
    if (holdsCredentials(path) && (await git.text("hash-object", "--", path)) !== id)
      leftOut.push({ path, reason: "credentials" });
  }
  const excluded = new Set(leftOut.map(({ path }) => path));
  // An entry that is set anew has no flags.
  await setEntries(
    git,
    flagged.filter(({ path }) => !excluded.has(path)),
  );
  await git.text("add", "--update");
  await updateIndex(
    git,
    ["--add"],
    untracked.filter((path) => !excluded.has(path)),
  );

  for (const { path, mode } of tracked) {
    const inner = mode === SUBMODULE_MODE ? await snapshotSubmodule(objectStore, join(root, path)) : null;
    if (inner?.commit) await setEntries(git, [{ path, mode, id: inner.commit }]);
    leftOut.push(...(inner?.leftOut ?? []).map((file) => ({ ...file, path: `${path}/${file.path}` })));
  }
  return { tree: await git.text("write-tree"), leftOut };
}

function refuseConflicts(tracked: readonly IndexEntry[], repository: UserRepository | null): void {
  const paths = unique(tracked.filter(({ isUnmerged }) => isUnmerged).map(({ path }) => path));
  if (paths.length === 0) return;
  const [, operation] =
    Object.entries(OPERATIONS).find(([mark]) => existsSync(join(repository?.gitDir ?? "", mark))) ?? [];
  throw new UsageError(
    `${operation ? `a ${operation} is in progress, and ` : ""}${listed(paths)} has a conflict that is not resolved`,
    `Resolve it and \`git add\` it${operation ? `, or run \`git ${operation} --abort\`` : ""}.`,
  );
}

/** The entries of `git add --intent-to-add`. Git has none of their content, so they are as good as untracked. */
async function intendedAmong(git: Git, root: string, tracked: readonly IndexEntry[]): Promise<string[]> {
  const mayBeOne = ({ path, id }: IndexEntry): boolean =>
    isEmptyBlob(id) && isReadable(join(root, path)) && lstatSync(join(root, path)).size > 0;
  return tracked.some(mayBeOne) ? git.list("diff-files", "-z", "--name-only", "--diff-filter=A") : [];
}

/** Another checkout of the same repository, as agents make them. It is no edit of this one. */
function isLinkedWorktree(folder: string, repository: UserRepository | null): boolean {
  const gitDir = /^gitdir: (.+)/.exec(readIfPresent(join(folder, ".git")) ?? "")?.[1];
  return gitDir !== undefined && repository !== null && contains(join(repository.commonDir, "worktrees"), gitDir);
}

/** `commit` holds the submodule's uncommitted edits, and is null where it has none. */
async function snapshotSubmodule(
  outer: ObjectStore,
  folder: string,
): Promise<{ commit: string | null; leftOut: LeftOut[] } | null> {
  if (!existsSync(join(folder, ".git"))) return null;
  const checkout = await openCheckout(folder);
  if (!checkout.repository || checkout.root !== folder) return null;
  const objectStore = openedOn(checkout, outer);
  const [{ tree, leftOut }, head] = await Promise.all([
    snapshotCheckout(objectStore),
    findCommit(checkout.repository, "HEAD"),
  ]);
  const isClean = head !== null && tree === (await objectStore.git.text("rev-parse", `${head}^{tree}`));
  const commit = isClean ? null : await objectStore.git.text("commit-tree", tree, "-m", "Record uncommitted work");
  return { commit, leftOut };
}
