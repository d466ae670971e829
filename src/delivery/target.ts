// The local branch that changes are merged into.
import { UsageError } from "../core/errors.js";
import { copyAmong, type MergeStatus } from "../core/merge/status.js";
import type { RunState } from "../core/run/run-state.js";
import { finalChangeOf } from "../core/run/without-uncommitted.js";
import { isFolder } from "../system/files.js";
import { DEFAULT_BRANCHES, findCommit, requireRepository, type UserRepository } from "../system/git/checkout.js";
import { DURABLY, type Git, GitError, isAncestor } from "../system/git/git.js";
import type { ObjectStore } from "../system/git/object-store.js";
import { copyCommits } from "./branch.js";
import { laterCommits, rebased } from "./rebase.js";

export interface Target {
  name: string;
  tip: string;
}

/** Null where there is no such branch. `main~1` is a revision, and no branch. */
export async function findTarget({ git }: UserRepository, name: string): Promise<Target | null> {
  const tip = await git.maybe("show-ref", "--verify", "--hash", `refs/heads/${name}`);
  return tip === null ? null : { name, tip };
}

/** The branch that a task starts on: the one that its `base` names, or with none, the one that is checked out. */
export async function startingBranch({ git }: UserRepository, base = "HEAD"): Promise<string | undefined> {
  const ref = await git.maybe("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", base);
  return ref?.match(/^refs\/heads\/(?!cbc\/)(.+)/)?.[1];
}

/** The first of these branches that there is, or else the default branch, or else the one that is checked out. */
export async function firstTarget(
  repository: UserRepository,
  ...names: (string | undefined)[]
): Promise<Target | null> {
  for (const name of [...names, ...DEFAULT_BRANCHES]) {
    const target = name === undefined ? null : await findTarget(repository, name);
    if (target) return target;
  }
  const current = await startingBranch(repository);
  return current === undefined ? null : findTarget(repository, current);
}

/** Null for a run with no change. */
export async function statusOn(
  objectStore: ObjectStore,
  run: RunState,
  { name, tip }: Target,
): Promise<MergeStatus | null> {
  const { git } = objectStore;
  const change = finalChangeOf(run);
  if (!change) return null;
  const { base, candidate } = change;
  for (const commit of [run.merge?.commit, run.delivery?.commit])
    if (commit && (await isAncestor(git, commit, tip))) return { state: "merged", target: name, how: "merge", commit };

  const [baseTree, tipTree] = (await git.text("rev-parse", `${base}^{tree}`, `${tip}^{tree}`)).split("\n");
  if (baseTree === tipTree) return { state: "ready", target: name };
  const copy = copyAmong(await laterCommits(objectStore, base, candidate, tip), run);
  if (copy?.how) return { state: "merged", target: name, ...copy };
  const { tree, conflicts } = await rebased(objectStore, base, candidate, tip);
  if (conflicts.length > 0)
    return { state: "conflicting", target: name, ...copy, conflicts: conflicts.map(({ path }) => path) };
  return tree === tipTree
    ? { state: "merged", target: name, how: run.wasApplied ? "apply" : "squash" }
    : { state: "behind", target: name, ...copy };
}

/** Git in the worktree that has the branch checked out, or null if none has or its folder is gone. */
async function worktreeOf({ git }: UserRepository, name: string): Promise<Git | null> {
  const cwd = await git.text("for-each-ref", "--format=%(worktreepath)", `refs/heads/${name}`);
  return cwd !== "" && isFolder(cwd) ? git.with({ cwd }) : null;
}

/** The files with uncommitted work, where the branch is checked out. */
export async function uncommittedOn(repository: UserRepository, name: string): Promise<string[]> {
  const git = await worktreeOf(repository, name);
  const rows = await git?.list("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all");
  return rows?.map((row) => row.slice("XY ".length)) ?? [];
}

/** Moves the branch from its `tip` to a commit above it. False, with nothing changed, if it is no longer there. */
export async function fastForward(objectStore: ObjectStore, { name, tip }: Target, commit: string): Promise<boolean> {
  const repository = requireRepository(objectStore.checkout);
  const ref = `refs/heads/${name}`;
  const isAt = async (wanted: string): Promise<boolean> => (await findCommit(repository, ref)) === wanted;
  await copyCommits(objectStore, tip, commit);
  const worktree = await worktreeOf(repository, name);
  // The user's own options for `git merge` could squash, or stash their work.
  const git = (worktree ?? repository.git).with({
    env: { GIT_REFLOG_ACTION: "cbc merge" },
    config: [`branch.${name}.mergeOptions=`],
  });
  // Unlike `update-ref`, a fetch refuses a branch that is being rebased or bisected.
  const command = worktree
    ? ["merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit]
    : [
        "fetch",
        "--no-tags",
        "--no-write-fetch-head",
        "--no-recurse-submodules",
        "--no-auto-gc",
        ".",
        `${commit}:${ref}`,
      ];
  if (!(await isAt(tip))) return false;
  try {
    await git.text(...DURABLY, ...command);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (!(await isAt(tip))) return false;
    throw new UsageError(
      `${name} cannot be moved: ${error.stderr.replace(/\s+/g, " ")}`,
      "Fix that, and run `cbc merge` again.",
    );
  }
  return isAncestor(repository.git, commit, ref);
}
