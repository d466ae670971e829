import { join } from "node:path";
import { unique } from "../core/collections.js";
import { UsageError } from "../core/errors.js";
import { closingLine } from "../core/forge/issue.js";
import type { Delivery } from "../core/ports/delivery.js";
import { type RunState, runsUpTo } from "../core/run/run-state.js";
import { deliveryBaseOf } from "../core/run/without-uncommitted.js";
import { firstLine, printable } from "../core/text.js";
import { isFile, remove } from "../system/files.js";
import { findCommit, requireRepository, type UserRepository } from "../system/git/checkout.js";
import { DURABLY, GitError, isAncestor } from "../system/git/git.js";
import { lines, publishedTips } from "../system/git/keep.js";
import type { ObjectStore } from "../system/git/object-store.js";
import { collectLfsObjects } from "./lfs-objects.js";
import { rebased } from "./rebase.js";

const MAX_SUBJECT_CHARS = 72;

/** The task's name and the run's id. A name that cbc chose ends in the id of the task's first run, which is left out. */
export function branchOf(run: RunState): string {
  const name = run.taskId.replace(new RegExp(`-${runsUpTo(run)[0]?.runId}$`), "");
  return `cbc/${name.replace(/[^\w-]+/g, "-")}-${run.runId}`;
}

/**
 * Adds one branch to the user's repository, and touches nothing else there. In our own clone a branch would reach
 * nobody, so the commit goes into the store with the event that names it.
 */
export function deliveryTo(objectStore: ObjectStore, isOwnClone: boolean): Delivery {
  const { git, checkout } = objectStore;
  const users = isOwnClone ? null : checkout.repository;
  const isLost = async (run: RunState, commit: string): Promise<boolean> =>
    users !== null && !(await isInHistory(users, commit, branchOf(run)));
  return {
    async deliver(run, { tree, commit }) {
      if (isOwnClone) return { commit: await commitFor(objectStore, run, tree), branch: null };
      return checkout.repository ? makeBranch(objectStore, run, tree) : { commit, branch: null };
    },

    hasLostBase: (run) => isLost(run, deliveryBaseOf(run)),

    async ownCommits(run) {
      const { base, base_has_uncommitted_work } = run.contract;
      const below = base_has_uncommitted_work && (await git.maybe("rev-parse", "--verify", "--quiet", `${base}^`));
      const head = users && (await findCommit(users, "HEAD"));
      return unique([below && !(await isLost(run, below)) ? below : [], head ?? []].flat());
    },

    rebase: (base, candidate, onto) => rebased(objectStore, base, candidate, onto),
  };
}

/** Whether HEAD, a branch or a tag leads to a commit. The branch of another task counts only for its own commit. */
async function isInHistory({ git }: UserRepository, commit: string, ownBranch: string): Promise<boolean> {
  if (await isAncestor(git, commit, "HEAD")) return true;
  const format = "--format=%(objectname) %(refname)";
  const holders = await git.maybe(
    "for-each-ref",
    format,
    "--contains",
    commit,
    "refs/heads",
    "refs/tags",
    "refs/remotes",
  );
  return (holders?.match(/.+/g) ?? []).some(
    (row) => !row.includes(" refs/heads/cbc/") || row.startsWith(commit) || row.endsWith(`/${ownBranch}`),
  );
}

/** The run's branch, at a commit of this tree: at `delivered`, where one was made before. */
export async function makeBranch(
  objectStore: ObjectStore,
  run: RunState,
  tree: string,
  delivered?: string,
): Promise<{ commit: string; branch: string }> {
  const repository = requireRepository(objectStore.checkout);
  const again = delivered ? `cbc apply ${run.runId} --branch` : `cbc approve ${run.runId}`;
  const branch = branchOf(run);
  const existing = await findCommit(repository, `refs/heads/${branch}`);
  if (existing) {
    if ((await repository.git.text("rev-parse", `${existing}^{tree}`)) === tree) return { commit: existing, branch };
    throw new UsageError(`the branch ${branch} exists and holds other work`, `Rename it, then run \`${again}\`.`);
  }

  const commit = delivered ?? (await commitFor(objectStore, run, tree));
  try {
    await copyCommits(objectStore, deliveryBaseOf(run), commit);
    // The name is this run's alone, so a lock on it is what a crash left.
    const lock = join(repository.commonDir, `refs/heads/${branch}.lock`);
    if (isFile(lock)) remove(lock);
    await repository.git.text(...DURABLY, "update-ref", "-m", "cbc: deliver", `refs/heads/${branch}`, commit, "");
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new UsageError(
      `the branch ${branch} cannot be made: ${firstLine(error.stderr)}`,
      `Fix that and run \`${again}\`, or use \`cbc apply ${run.runId}\`.`,
    );
  }
  return { commit, branch };
}

/** Puts the commits after `base` into the user's repository, under no name. */
export async function copyCommits(objectStore: ObjectStore, base: string, commit: string): Promise<void> {
  const repository = requireRepository(objectStore.checkout);
  // The base may have come from a forge or from the store, or have been pruned, and be only on our side.
  const known = (await findCommit(repository, base)) ? [base] : await publishedTips(objectStore);
  const stdin = lines([commit, ...known.map((tip) => `^${tip}`)]);
  const pack = await objectStore.git.with({ stdin }).bytes("pack-objects", "--revs", "--stdout", "-q");
  await collectLfsObjects(objectStore, base, commit, join(repository.commonDir, "lfs"));
  await repository.git.with({ stdin: pack }).text(...DURABLY, "unpack-objects", "-q");
}

/** The commit that a run delivers: this tree, on its base. One of a `batch` has no verdict of its own, and names that run. */
export async function commitFor(
  { checkout, git }: ObjectStore,
  run: RunState,
  tree: string,
  { parent = deliveryBaseOf(run), batch }: { parent?: string; batch?: string } = {},
): Promise<string> {
  return git
    .with({ env: await identityIn(requireRepository(checkout)), stdin: messageFor(run, batch) })
    .text(...DURABLY, "commit-tree", tree, "-p", parent);
}

/** The user's own name and address where git has them. */
async function identityIn({ git }: UserRepository): Promise<Record<string, string>> {
  const [name, email] = await Promise.all([git.maybe("config", "user.name"), git.maybe("config", "user.email")]);
  const fields = { DATE: new Date().toISOString(), ...(name && email ? { NAME: name, EMAIL: email } : {}) };
  return Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) =>
      Object.entries(fields).map(([field, value]) => [`GIT_${role}_${field}`, value]),
    ),
  );
}

function messageFor({ contract, attempts, runId, approval, last, separated }: RunState, batch?: string): string {
  const subject = firstLine(contract.title, MAX_SUBJECT_CHARS);
  const { verification, review } = attempts.at(-1) ?? {};
  const trailers = [
    batch ? `Cbc-Batch: ${batch}` : `Cbc-Verdict: ${(separated?.verification ?? verification)?.status}`,
    `Cbc-Run: ${runId}`,
    `Cbc-Ledger-Head: ${last.hash}`,
    ...(review?.answer?.decision === "approve" ? [`Cbc-Reviewed-By: ${firstLine(review.reviewer)}`] : []),
    ...(approval ? [`Cbc-Approved-By: ${firstLine(approval.by)}`] : []),
  ];
  // An issue's own words stay out, since a forge would obey a `[skip ci]` or a `fixes #7` among them.
  const description = contract.issue ? closingLine(contract.issue) : contract.goal.trim();
  const body = description === subject ? [] : [description];
  return printable(`${[subject, ...body, trailers.join("\n")].join("\n\n")}\n`);
}
