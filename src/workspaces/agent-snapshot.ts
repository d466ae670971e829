import { cpSync } from "node:fs";
import { join } from "node:path";
import { isSource } from "../core/file-kind.js";
import type { LeftOut } from "../core/left-out.js";
import { caseRenames } from "../core/letter-case.js";
import { ancestry, nameOf } from "../core/paths.js";
import type { Snapshot } from "../core/ports/workspace.js";
import { remove } from "../system/files.js";
import { DURABLY, type Git } from "../system/git/git.js";
import { NEVER_TRACKED, type ObjectStore, withOwnIndex } from "../system/git/object-store.js";
import {
  ignoredFiles,
  isPresent,
  isReadable,
  readWorkingTree,
  updateIndex,
  type WorkingTree,
} from "../system/git/working-tree.js";
import type { FilteredFiles } from "./filtered-files.js";
import type { FilledSubmodule } from "./submodules.js";

const MAX_IGNORED = 200;

export interface CheckedOut {
  /** Git on the workspace's files, with the index that they were checked out with. */
  git: Git;
  index: string;
  hostRoot: string;
  submodules: readonly FilledSubmodule[];
  filtered: FilteredFiles;
  /** The disk takes paths that differ only in letter case for the same. */
  ignoresCase: boolean;
}

/** The tree of a workspace's files as a command has left them. */
export function snapshotWorkspace(objectStore: ObjectStore, workspace: CheckedOut): Promise<Snapshot> {
  const { hostRoot, submodules, filtered, ignoresCase } = workspace;
  return withOwnIndex(objectStore, workspace.git, async (git, index) => {
    cpSync(workspace.index, index, { preserveTimestamps: true });
    const files = await withoutNestedRepositories(git, hostRoot);
    const tracked = files.tracked.map(({ path }) => path);
    const { removed, added: untracked } = ignoresCase
      ? caseRenames(tracked, files.untracked)
      : { removed: [], added: files.untracked };
    const unreadable = untracked.filter((path) => !isReadable(join(hostRoot, path)));
    const added = untracked.filter((path) => !unreadable.includes(path));
    const { handled, leftOut } = await filtered.encode(git, [...tracked, ...added]);

    const edited: LeftOut[] = unreadable.map((path) => ({ path, reason: "unreadable" }));
    for (const path of await newIgnoredSource(git, objectStore.checkout.root)) edited.push({ path, reason: "ignored" });
    for (const { path, isEdited } of submodules) if (await isEdited()) edited.push({ path, reason: "submodule" });
    // A repository that was made in a submodule's folder has a commit that nobody else has.
    for (const { path } of submodules) remove(join(hostRoot, path, ".git"));

    const durable = git.with({ config: DURABLY.slice(1) });
    await durable.text("add", "--update");
    await updateIndex(durable, ["--force-remove"], removed);
    await updateIndex(
      durable,
      ["--add", "--replace"],
      added.filter((path) => !handled.has(path)),
    );
    return { tree: await durable.text("write-tree"), leftOut: [...leftOut, ...edited] };
  });
}

/** Ignored files and folders that hold source, and that the user's checkout does not have. */
async function newIgnoredSource(git: Git, checkoutRoot: string): Promise<string[]> {
  const fresh = (await ignoredFiles(git)).filter(
    (path) => !NEVER_TRACKED.includes(nameOf(path)) && !isPresent(join(checkoutRoot, path)),
  );
  if (fresh.length === 0) return [];
  const files = await git.list("ls-files", "-z", "--others", "--", ...fresh.slice(0, MAX_IGNORED));
  const holders = new Set(files.filter(isSource).flatMap(ancestry));
  return fresh.filter((path) => holders.has(path));
}

/** A scaffolding tool often runs `git init` in the folder that it makes. Its files are part of the change all the same. */
async function withoutNestedRepositories(git: Git, hostRoot: string): Promise<WorkingTree> {
  const files = await readWorkingTree(git, hostRoot);
  if (files.repositories.length === 0) return files;
  for (const path of files.repositories) remove(join(hostRoot, path, ".git"));
  return withoutNestedRepositories(git, hostRoot);
}
