// What lies in a working tree, as git and its index see it.
import { accessSync, constants, lstatSync } from "node:fs";
import { join } from "node:path";
import { ancestry, folderOf, nameOf } from "../../core/paths.js";
import type { Git } from "./git.js";
import { NEVER_TRACKED } from "./object-store.js";

export const SUBMODULE_MODE = "160000";

export interface IndexEntry {
  path: string;
  mode: string;
  id: string;
  /** It is marked assume-unchanged or skip-worktree, so git does not look at its file. */
  isFlagged: boolean;
  isUnmerged: boolean;
}

export interface WorkingTree {
  tracked: IndexEntry[];
  /** Files and links that git does not ignore, and that lie in none of the folders below. */
  untracked: string[];
  /** Untracked folders that have a .git of their own. */
  repositories: string[];
  /** Untracked Python environments, whatever they are called. */
  environments: string[];
}

const ENVIRONMENT_MARK = /^(.+)\/(?:pyvenv\.cfg|conda-meta\/history)$/;

export async function readWorkingTree(git: Git, root: string): Promise<WorkingTree> {
  const excludes = NEVER_TRACKED.map((name) => `--exclude=${name}`);
  const rows = await git.list("ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard", ...excludes);
  const tracked = rows.filter((row) => !row.startsWith("?")).map(indexEntry);
  const others = rows.filter((row) => row.startsWith("?")).map((row) => row.slice(2));

  const environments = others
    .flatMap((path) => ENVIRONMENT_MARK.exec(path)?.[1] ?? [])
    .filter((folder) => isPresent(join(root, folder, "bin/python")))
    .filter((folder) => !tracked.some(({ path }) => path.startsWith(`${folder}/`) && nameOf(path) !== ".gitkeep"));
  const installed = new Set(environments);
  const own = others.filter((path) => !ancestry(folderOf(path)).some((folder) => installed.has(folder)));
  return {
    tracked,
    untracked: own.filter((path) => !path.endsWith("/")),
    repositories: own.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1)),
    environments,
  };
}

/** From a row of `git ls-files -v --stage`. */
export function indexEntry(row: string): IndexEntry {
  const tab = row.indexOf("\t");
  const [tag, mode = "", id = "", stage] = row.slice(0, tab).split(" ");
  return { path: row.slice(tab + 1), mode, id, isFlagged: tag !== "H" && tag !== "M", isUnmerged: stage !== "0" };
}

/** In either object format. */
export function isEmptyBlob(id: string): boolean {
  return /^(e69de29bb2d1d6434b8b|473a0f4c3be8a93681a2)/.test(id);
}

/** Whether a file, a folder or a link is there, even a broken link. */
export function isPresent(file: string): boolean {
  try {
    return Boolean(lstatSync(file));
  } catch {
    return false;
  }
}

export function isReadable(file: string): boolean {
  try {
    if (!lstatSync(file).isSymbolicLink()) accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** Runs `git update-index` on these paths, if there are any. */
export async function updateIndex(git: Git, flags: readonly string[], paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  await git.with({ stdin: paths.map((path) => `${path}\0`).join("") }).text("update-index", ...flags, "-z", "--stdin");
}

/** Puts entries in the index without reading a file. One whose mode is 0 is removed. */
export async function setEntries(
  git: Git,
  entries: readonly Pick<IndexEntry, "path" | "mode" | "id">[],
): Promise<void> {
  if (entries.length === 0) return;
  const stdin = entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join("");
  await git.with({ stdin }).text("update-index", "-z", "--index-info");
}

/** What git ignores. A folder stands for all that is in it. */
export async function ignoredFiles(git: Git): Promise<string[]> {
  const excludes = NEVER_TRACKED.map((name) => `--exclude=${name}`);
  const ignored = await git.list(
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--directory",
    "--exclude-standard",
    ...excludes,
  );
  return ignored.map((entry) => entry.replace(/\/$/, ""));
}
