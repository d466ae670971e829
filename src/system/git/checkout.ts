import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { UsageError } from "../../core/errors.js";
import type { Revision } from "../../core/ports/repository.js";
import { isFolder, readIfPresent, realPath } from "../files.js";
import { Git, GitError } from "./git.js";

/** The user's files. We read them, and add at most a branch. */
export interface Checkout {
  root: string;
  /** Where the folder that was asked for lies below the root. */
  folder: string;
  /** Null for a plain folder. */
  repository: UserRepository | null;
}

export interface UserRepository {
  git: Git;
  gitDir: string;
  /** What linked worktrees share. */
  commonDir: string;
  /** Its own objects, then those that it borrows. */
  objectFolders: string[];
  objectFormat: string;
}

export const DEFAULT_BRANCHES = ["main", "master", "trunk", "develop"];

export async function openCheckout(path: string): Promise<Checkout> {
  if (!isFolder(path))
    throw new UsageError(`${resolve(path)} is not a folder`, "Give the folder that holds the project.");
  const start = realPath(path);
  const plain: Checkout = { root: start, folder: "", repository: null };
  const questions = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format"];
  let answers: string;
  try {
    answers = await new Git({ cwd: start }).text("rev-parse", "--path-format=absolute", ...questions);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (error.stderr.includes("not a git repository")) return plain;
    throw new UsageError(
      `git cannot use ${start}: ${error.stderr}`,
      "Run cbc in a checkout where `git status` works. To submit a task for a bare repository, give its file:// address.",
    );
  }

  const [root = "", gitDir = "", commonDir = "", objectFormat = ""] = answers.split("\n");
  const git = new Git({ cwd: root });
  const folder = relative(root, start);
  // A folder that its repository ignores is no part of it.
  if (
    folder !== "" &&
    (await git.with({ env: { GIT_LITERAL_PATHSPECS: "0" } }).maybe("check-ignore", "-q", "--", folder)) !== null
  )
    return plain;
  return {
    root,
    folder,
    repository: { git, gitDir, commonDir, objectFormat, objectFolders: withAlternates(join(commonDir, "objects")) },
  };
}

function withAlternates(objects: string): string[] {
  const lines = (readIfPresent(join(objects, "info/alternates")) ?? "").split("\n");
  const borrowed = lines.filter((line) => line !== "" && !line.startsWith("#")).map((line) => resolve(objects, line));
  return [objects, ...borrowed.filter(existsSync).flatMap(withAlternates)];
}

export function requireRepository({ root, repository }: Checkout): UserRepository {
  if (repository) return repository;
  throw new UsageError(
    `${root} is not in a git repository`,
    "Run cbc inside the project's checkout, or start one with `git init` and a first commit.",
  );
}

export function findCommit({ git }: UserRepository, revision: string): Promise<string | null> {
  return git.maybe("rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`);
}

export async function resolveCommit(repository: UserRepository, revision: string): Promise<string> {
  const commit = await findCommit(repository, revision);
  if (commit) return commit;
  if (revision === "HEAD")
    throw new UsageError("this repository has no commits", "Commit the project as it is first: a change needs a base.");
  const shallow = existsSync(join(repository.commonDir, "shallow"));
  throw new UsageError(
    `"${revision}" is not a revision of this repository`,
    shallow
      ? "This clone is shallow; `git fetch --unshallow` brings the rest."
      : "Give a branch, tag or commit that `git log` knows.",
  );
}

/** As `resolveCommit` for each, with its tree, and in one process. */
export async function resolveRevisions(repository: UserRepository, names: readonly string[]): Promise<Revision[]> {
  const stdin = names.map((name) => `${name}^{commit}\n${name}^{tree}\n`).join("");
  const ids =
    (await repository.git.with({ stdin }).maybe("cat-file", "--batch-check=%(objectname)"))?.split("\n") ?? [];
  if (ids.length === 2 * names.length && ids.every((id) => /^[0-9a-f]+$/.test(id)))
    return names.map((_, at) => ({ commit: ids[2 * at] ?? "", tree: ids[2 * at + 1] ?? "" }));
  // Singly, so that the one at fault is named.
  for (const name of names) await resolveCommit(repository, name);
  throw new UsageError(`git cannot read the files of ${names.join(" or ")}`, "`git fsck` says what is missing.");
}

/** Where `head` left the default branch. On that branch, this is `head` itself. */
export async function forkPoint(repository: UserRepository, head: string): Promise<string> {
  const { git } = repository;
  const remoteDefault = (await git.maybe("symbolic-ref", "--short", "refs/remotes/origin/HEAD"))?.replace(
    /^origin\//,
    "",
  );
  for (const name of remoteDefault ? [remoteDefault] : DEFAULT_BRANCHES) {
    const tips = await git.text(
      "for-each-ref",
      "--format=%(objectname)",
      `refs/heads/${name}`,
      `refs/remotes/origin/${name}`,
    );
    if (tips === "") continue;
    // Given several tips, git answers for their merge, so a stale local branch does not widen the diff.
    const base = await git.maybe("merge-base", head, ...tips.split("\n"));
    if (base) return base;
    throw new UsageError(
      `this history shares no commit with ${name}`,
      "Name the base with --base; in a shallow clone, `git fetch --unshallow` first.",
    );
  }
  return head;
}
