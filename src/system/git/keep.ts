// Our object store borrows the user's objects, which may be pruned, or may never have been fetched.
import { join } from "node:path";
import { UsageError } from "../../core/errors.js";
import { firstLine } from "../../core/text.js";
import { namesInFolder, remove } from "../files.js";
import { DEFAULT_BRANCHES } from "./checkout.js";
import { DURABLY, type Git, GitError } from "./git.js";
import { type ObjectStore, workingGit } from "./object-store.js";

/** The last commit that was kept, below which there is nothing to copy. */
export const LAST_KEPT = "refs/cbc/kept";

export const lines = (items: Iterable<string>): string => [...items].map((item) => `${item}\n`).join("");

/** Git on our own objects alone. */
export function withoutBorrowing(git: Git): Git {
  return git.with({ env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: "" } });
}

/** The tips of the remotes' default branches. Their history is safe to borrow. */
export async function publishedTips({ checkout: { repository } }: ObjectStore): Promise<string[]> {
  const patterns = ["HEAD", ...DEFAULT_BRANCHES].map((name) => `refs/remotes/*/${name}`);
  const tips = await repository?.git.text("for-each-ref", "--format=%(objectname)", ...patterns);
  return tips ? tips.split("\n") : [];
}

/** The objects that these revisions reach, as far as they are there. */
export async function objectsOf(git: Git, revisions: readonly string[], ...flags: string[]): Promise<string[]> {
  const list = ["--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", ...flags, "--stdin"];
  return (await git.with({ stdin: lines(revisions) }).text("rev-list", ...list)).split("\n").filter(Boolean);
}

/** Writes a pack of these objects into our store, and gives its name. */
export function writePack({ git, gitDir }: ObjectStore, ids: Iterable<string>): Promise<string> {
  return git.with({ stdin: lines(ids) }).text(...DURABLY, "pack-objects", "-q", join(gitDir, "objects/pack/pack"));
}

/** Copies what these commits borrow, so that no `git gc` of the user's can take it. */
export async function keepCommits(objectStore: ObjectStore, commits: readonly string[]): Promise<void> {
  const { git, gitDir } = objectStore;
  const safe = [LAST_KEPT, ...(await publishedTips(objectStore))].map((tip) => `^${tip}`);
  const needed = await objectsOf(git, [...commits, ...safe]);
  if (needed.length === 0) return;
  const answers = await withoutBorrowing(git)
    .with({ stdin: lines(needed) })
    .text("cat-file", "--batch-check=%(objectname)");
  const borrowed = answers.match(/^\w+(?= missing$)/gm);
  if (borrowed) await writePack(objectStore, borrowed);
  // It only saves time, so it may lose a race with another run.
  if ((await git.maybe("update-ref", LAST_KEPT, commits[0] ?? "")) === null) remove(join(gitDir, `${LAST_KEPT}.lock`));
}

/** In a partial clone, fetches what a commit's files lack, as git would. It goes into our store. */
export async function fetchMissing(objectStore: ObjectStore, commit: string): Promise<void> {
  const { git, checkout } = objectStore;
  const packs = checkout.repository ? namesInFolder(join(checkout.repository.commonDir, "objects/pack")) : [];
  if (!packs.some((name) => name.endsWith(".promisor"))) return;
  const user = workingGit(objectStore);
  // A tree that was fetched shows which blobs are missing below it.
  for (let asked = ""; ; ) {
    const listing = await git.text("rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", commit);
    const stdin = lines(listing.match(/(?<=^\?)\w+/gm) ?? []);
    if (stdin === "") return;
    const remote = /^remote\.(.+)\.promisor /.exec(
      (await user.maybe("config", "--get-regexp", "^remote\\..+\\.promisor$")) ?? "",
    );
    const quietly = ["--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no"];
    try {
      if (stdin === asked) throw new GitError(["fetch"], "the remote did not send them", null);
      await user
        .with({ stdin, config: ["fetch.negotiationAlgorithm=noop"] })
        .text("fetch", ...quietly, "--filter=blob:none", "--stdin", remote?.[1] ?? "origin");
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      throw new UsageError(
        `this partial clone lacks files of ${commit.slice(0, 10)}, and they could not be fetched: ${firstLine(error.stderr)}`,
        "Try again where its remote can be reached, or use a full clone.",
      );
    }
    asked = stdin;
  }
}
