import { existsSync, mkdirSync, mkdtempSync, renameSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { readIfPresent, remove, sha256, writeAtomically } from "../files.js";
import type { Checkout } from "./checkout.js";
import { Git } from "./git.js";

/** What is never part of a change, even in a folder with no .gitignore. */
export const NEVER_TRACKED = [
  "node_modules",
  ".venv",
  "__pycache__/",
  ".pytest_cache/",
  ".hypothesis/",
  ".DS_Store",
  ".claude/.cc-writes",
];

/** Our own commits have no author or time of their own, so equal content gives an equal commit. */
const NEUTRAL_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "cbc"],
    [`GIT_${role}_EMAIL`, "cbc@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

/**
 * Our own git directory for a checkout. It borrows the user's objects, holds the commits that we make, and obeys no
 * config or hook that a user or an agent wrote.
 */
export interface ObjectStore {
  checkout: Checkout;
  /** Names the checkout among others in the store. */
  key: string;
  gitDir: string;
  git: Git;
}

function keyOf(root: string): string {
  return `${basename(root).replace(/[^\w-]/g, "_")}-${sha256(root).slice(0, 10)}`;
}

/** That of the checkout at `root`, among the object stores in `folder`. */
export function gitDirFor(root: string, folder: string): string {
  return join(folder, `${keyOf(root)}.git`);
}

export async function openObjectStore(checkout: Checkout, folder: string): Promise<ObjectStore> {
  const key = keyOf(checkout.root);
  const gitDir = gitDirFor(checkout.root, folder);
  const { repository } = checkout;
  if (!existsSync(gitDir)) create(gitDir, repository?.objectFormat);

  const shallow = repository && readIfPresent(join(repository.commonDir, "shallow"));
  if (shallow) writeAtomically(join(gitDir, "shallow"), shallow);
  else remove(join(gitDir, "shallow"));

  return openedOn(checkout, { key, gitDir });
}

/** A git directory of ours that exists, borrowing from this checkout. */
export function openedOn(checkout: Checkout, { key, gitDir }: Pick<ObjectStore, "key" | "gitDir">): ObjectStore {
  const env = {
    ...NEUTRAL_IDENTITY,
    GIT_DIR: gitDir,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates(checkout.repository?.objectFolders ?? []),
  };
  return { checkout, key, gitDir, git: new Git({ cwd: gitDir, env }) };
}

function create(gitDir: string, objectFormat: string | undefined): void {
  mkdirSync(dirname(gitDir), { recursive: true });
  const draft = mkdtempSync(`${gitDir}-`);
  layOutGitDir(draft, "ref: refs/heads/none", objectFormat, ["excludesFile = /dev/null", "attributesFile = /dev/null"]);
  try {
    renameSync(draft, gitDir);
  } catch (error) {
    remove(draft);
    if (!existsSync(gitDir)) throw error; // Otherwise another process was first.
  }
}

/** What `git init` would write, without its templates or a process. */
export function layOutGitDir(gitDir: string, head: string, objectFormat = "sha1", core: readonly string[] = []): void {
  for (const folder of ["objects/info", "refs/heads", "info"]) mkdirSync(join(gitDir, folder), { recursive: true });
  const format =
    objectFormat === "sha1"
      ? ["repositoryformatversion = 0"]
      : ["repositoryformatversion = 1", "[extensions]", `objectformat = ${objectFormat}`];
  writeFileSync(join(gitDir, "config"), ["[core]", ...core, ...format, ""].join("\n"));
  writeFileSync(join(gitDir, "HEAD"), `${head}\n`);
  writeFileSync(join(gitDir, "info/exclude"), `${NEVER_TRACKED.join("\n")}\n`);
}

export function alternates(folders: readonly string[]): string {
  return folders.map((folder) => JSON.stringify(folder)).join(delimiter);
}

/** Lends git an index file that nothing else uses. */
export async function withOwnIndex<T>(
  objectStore: ObjectStore,
  git: Git,
  work: (git: Git, index: string) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(objectStore.gitDir, "index-"));
  try {
    const index = join(folder, "index");
    return await work(git.with({ env: { GIT_INDEX_FILE: index } }), index);
  } finally {
    remove(folder);
  }
}

/** Git on the user's files and with the user's rules for them, such as line endings, but writing objects to our side. */
export function workingGit({ checkout: { root, repository }, git, gitDir }: ObjectStore): Git {
  if (!repository) return git.with({ cwd: root, env: { GIT_WORK_TREE: root } });
  return repository.git.with({
    // With these, git would pass over some edits.
    config: ["core.sparseCheckout=false", "index.sparse=false", "core.ignoreStat=false"],
    env: {
      GIT_OBJECT_DIRECTORY: join(gitDir, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates(repository.objectFolders),
    },
  });
}
