// Makes a folder hold one commit's files, and writes only those that differ.
import { lstatSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { caseCollisions } from "../core/letter-case.js";
import { folderOf, joinPath } from "../core/paths.js";
import { SetupError } from "../core/ports/workspace.js";
import { listed } from "../core/text.js";
import { contains, emptyFolder, namesInFolder, realPath, remove } from "../system/files.js";
import type { Git } from "../system/git/git.js";

export interface Kept {
  /** Ignored folders that stay as they are. */
  folders: readonly string[];
  /** The Python files whose compiled forms stay. */
  compiled: readonly string[];
}

export async function checkOut(
  git: Git,
  root: string,
  commit: string,
  kept: Kept,
  ignoresCase: boolean,
): Promise<void> {
  if (!lstatSync(root, { throwIfNoEntry: false })?.isDirectory()) emptyFolder(root);
  remove(join(root, ".git"));
  const outdated = await git.list("diff-index", "-z", "--name-only", "--diff-filter=M", commit);
  // Without --reset, git exits 0 and keeps the last user's edits.
  await withLaterDates(root, outdated, () => git.text("read-tree", "--reset", "-u", commit));

  const unchanged = new Set(kept.compiled);
  for (const path of outdated) unchanged.delete(path);
  const folders = [...kept.folders, ...(await bytecodeFolders(git, root, unchanged))];
  await git.text("clean", "-ffdxq", ...folders.map((path) => `--exclude=${ignorePattern(path)}`));
  // On a disk that ignores case, that has also removed the tracked files whose paths were spelled otherwise there.
  if (ignoresCase) await git.text("read-tree", "--reset", "-u", commit);
}

/** One of two such files would overwrite the other, so that checks would pass on code that they never saw. */
export function refuseCaseCollisions(files: readonly string[]): void {
  const collisions = caseCollisions(files);
  if (collisions.length > 0)
    throw new SetupError(
      `this disk ignores letter case, so it cannot hold ${listed(collisions)} together; rename one and commit that, or put CBC_HOME on a case-sensitive volume`,
      "",
    );
}

/** Removes the bytecode of all but these sources, and gives the folders that hold the rest. */
async function bytecodeFolders(git: Git, root: string, sources: ReadonlySet<string>): Promise<string[]> {
  // Git names the outermost folder that it does not track, so a deleted package's is not among these.
  const untracked = sources.size > 0 ? await git.list("ls-files", "-z", "--others", "--directory") : [];
  const folders = untracked.filter((path) => /(^|\/)__pycache__\/$/.test(path)).map((path) => path.slice(0, -1));
  for (const folder of folders)
    for (const name of namesInFolder(join(root, folder)))
      if (!sources.has(joinPath(folderOf(folder), name.replace(/\..*\.pyc$/, ".py")))) remove(join(root, folder, name));
  return folders;
}

export function ignorePattern(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;
}

/** Python, pytest and mypy take a file of the same size and second for the one that they have cached. */
export async function withLaterDates(root: string, paths: readonly string[], rewrite: () => unknown): Promise<void> {
  const earlier = paths.map((path) => ({ path, before: secondOf(root, path) ?? -1 }));
  await rewrite();
  for (const { path, before } of earlier)
    if ((secondOf(root, path) ?? Infinity) <= before) utimesSync(join(root, path), before + 1, before + 1);
}

/** Only of a plain file: a link could lead to the user's own. */
function secondOf(root: string, path: string): number | undefined {
  const file = join(root, path);
  const stats = contains(realPath(root), realPath(file)) ? lstatSync(file, { throwIfNoEntry: false }) : undefined;
  return stats?.isFile() ? Math.floor(stats.mtimeMs / 1000) : undefined;
}
