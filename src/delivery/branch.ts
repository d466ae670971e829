import { join } from "node:path";
import { UsageError } from "../core/errors.js";
import type { Delivery } from "../core/ports/delivery.js";
import type { RunState } from "../core/run/run-state.js";
import { firstLine, inert } from "../core/text.js";
import { isFile, remove } from "../system/files.js";
import { findCommit, requireRepository, type UserRepository } from "../system/git/checkout.js";
import { DURABLY, GitError } from "../system/git/git.js";
import type { ObjectStore } from "../system/git/object-store.js";

const MAX_SUBJECT_CHARS = 72;

export function branchOf({ taskId, runId }: RunState): string {
  return `cbc/${taskId.replace(/[^\w-]+/g, "-")}${taskId.endsWith(runId) ? "" : `-${runId}`}`;
}

/** Adds one branch to the user's repository, and touches nothing else there. */
export function branchDelivery(objectStore: ObjectStore): Delivery {
  return async (run, { tree, commit }) =>
    objectStore.checkout.repository ? makeBranch(objectStore, run, tree) : { commit, branch: null };
}

/** For our own clone, where a branch would reach nobody. The commit goes into the store with the event that names it. */
export function commitDelivery(objectStore: ObjectStore): Delivery {
  return async (run, { tree }) => ({ commit: await commitFor(objectStore, run, tree), branch: null });
}

/** The run's branch, at a commit of this tree: at `delivered`, where one was made before. */
export async function makeBranch(
  objectStore: ObjectStore,
  run: RunState,
  tree: string,
  delivered?: string,
): Promise<{ commit: string; branch: string }> {
  const { git } = objectStore;
  const repository = requireRepository(objectStore.checkout);
  const again = delivered ? `cbc apply ${run.runId} --branch` : `cbc approve ${run.runId}`;
  const branch = branchOf(run);
  const existing = await findCommit(repository, `refs/heads/${branch}`);
  if (existing) {
    if ((await repository.git.text("rev-parse", `${existing}^{tree}`)) === tree) return { commit: existing, branch };
    throw new UsageError(`the branch ${branch} exists and holds other work`, `Rename it, then run \`${again}\`.`);
  }

  const commit = delivered ?? (await commitFor(objectStore, run, tree));
  // --local leaves out what the user's repository has already.
  const { base, base_has_uncommitted_work } = run.contract;
  // A base that came from a forge or from the store may be only on our side.
  const below = base_has_uncommitted_work ? await git.maybe("rev-parse", "--verify", "--quiet", `${base}^`) : base;
  const known = below && (await findCommit(repository, below)) ? `^${below}\n` : "";
  const pack = await git
    .with({ stdin: `${commit}\n${known}` })
    .bytes("pack-objects", "--revs", "--local", "--stdout", "-q");
  try {
    await repository.git.with({ stdin: pack }).text(...DURABLY, "unpack-objects", "-q");
    // The name is this run's alone, so a lock on it is what a crash left.
    const lock = join(repository.commonDir, `refs/heads/${branch}.lock`);
    if (isFile(lock)) remove(lock);
    await repository.git.text(...DURABLY, "update-ref", "-m", "cbc: deliver", `refs/heads/${branch}`, commit, "");
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new UsageError(
      `the branch ${branch} cannot be made: ${firstLine(error.stderr)}`,
      `Mend that and run \`${again}\`, or use \`cbc apply ${run.runId}\`.`,
    );
  }
  return { commit, branch };
}

/** The commit that a run delivers: this tree, on its base. */
export async function commitFor({ checkout, git }: ObjectStore, run: RunState, tree: string): Promise<string> {
  return git
    .with({ env: await identityIn(requireRepository(checkout)), stdin: messageFor(run) })
    .text(...DURABLY, "commit-tree", tree, "-p", run.contract.base);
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

function messageFor({ contract, attempts, runId, approval, last }: RunState): string {
  const subject = firstLine(contract.title, MAX_SUBJECT_CHARS);
  const { verification, review } = attempts.at(-1) ?? {};
  const trailers = [
    `Cbc-Verdict: ${verification?.status}`,
    `Cbc-Run: ${runId}`,
    `Cbc-Ledger-Head: ${last.hash}`,
    ...(review?.answer?.decision === "approve" ? [`Cbc-Reviewed-By: ${firstLine(review.reviewer)}`] : []),
    ...(approval ? [`Cbc-Approved-By: ${firstLine(approval.by)}`] : []),
  ];
  const body = contract.goal.trim() === subject ? [] : [contract.goal.trim()];
  return inert(`${[subject, ...body, trailers.join("\n")].join("\n\n")}\n`);
}
