import { touchedPaths } from "../core/change.js";
import { UsageError } from "../core/errors.js";
import { EXISTING_CHANGE_AGENT } from "../core/forge/permission.js";
import { type RunState, runsUpTo } from "../core/run/run-state.js";
import { deliveryBaseOf } from "../core/run/without-uncommitted.js";
import { listed } from "../core/text.js";
import { findCommit, requireRepository } from "../system/git/checkout.js";
import type { Git } from "../system/git/git.js";
import { lines } from "../system/git/keep.js";
import { type ObjectStore, workingGit } from "../system/git/object-store.js";
import { snapshotCheckout } from "../system/git/snapshot.js";
import { branchOf } from "./branch.js";
import { holdsChange } from "./rebase.js";

interface Removable {
  branch: string;
  remove: () => Promise<unknown>;
}

const MAX_COMMITS = 200;
/** A commit that has the whole change touches one of any few of its files. */
const MAX_PATHS = 50;

/** The run's branch, if it is there, holds only our commit, and nothing depends on it. Anything else is refused. */
export async function removableBranch(objectStore: ObjectStore, run: RunState): Promise<Removable | null> {
  const { repository } = objectStore.checkout;
  if (!repository) return null;
  const { git } = repository;
  const branch = run.delivery?.branch ?? branchOf(run);
  const ref = `refs/heads/${branch}`;
  const refusal = (why: string, hint: string): UsageError => cannotRollBack(run, why, hint);

  const tip = await findCommit(repository, ref);
  // A crash can leave the branch made, and its delivery unrecorded.
  const ours = run.delivery?.commit ?? tip;
  const holders =
    ours && (await git.maybe("for-each-ref", "--format=%(refname:short)", "--contains", ours, "refs/heads"));
  // The branch of a task that builds on this one is not the user's work.
  const others = (holders ?? "").split("\n").filter((name) => name !== "" && !name.startsWith("cbc/"));
  if (ours && others.length > 0)
    throw refusal(`its commit is in ${listed(others)}`, `To undo it there, run \`git revert ${ours.slice(0, 10)}\`.`);
  const copy = await copyOfChange(objectStore, git, run);
  if (copy) {
    const commit = copy.commit.slice(0, 10);
    throw refusal(
      `its change is in ${copy.branch}, in commit ${commit}`,
      `To undo it there, run \`git revert ${commit}\`.`,
    );
  }
  if (tip === null) return null;

  const isUntouched =
    run.delivery !== undefined ||
    (await git.text("rev-parse", `${tip}^{tree}`, `${tip}^`)) ===
      `${(run.separated ?? run.attempts.at(-1))?.candidate?.tree}\n${deliveryBaseOf(run)}`;
  if (tip !== ours || !isUntouched)
    throw refusal(`${branch} holds commits that cbc did not make`, "If you want neither, delete the branch yourself.");
  if ((await git.text("for-each-ref", "--format=%(worktreepath)", ref)) !== "")
    throw refusal(`${branch} is checked out`, "Switch to another branch there first.");
  return { branch, remove: () => git.text("update-ref", "-d", ref, tip) };
}

/** Our branches that are not checked out, each with its commit. */
export async function ownBranches({ checkout: { repository } }: ObjectStore): Promise<Map<string, string>> {
  const format = "--format=%(refname:lstrip=2) %(objectname) %(worktreepath)";
  const rows = (await repository?.git.text("for-each-ref", format, "refs/heads/cbc")) ?? "";
  return new Map([...rows.matchAll(/^(\S+) (\w+) $/gm)].map(([, branch = "", commit = ""]) => [branch, commit]));
}

/** Those that the task's runs delivered and that still hold just that commit, oldest first. */
export async function untouchedBranches(objectStore: ObjectStore, run: RunState): Promise<Removable[]> {
  const tips = await ownBranches(objectStore);
  return runsUpTo(run).flatMap(({ delivery }) => {
    if (!delivery?.branch || tips.get(delivery.branch) !== delivery.commit) return [];
    const { git } = requireRepository(objectStore.checkout);
    const { branch, commit } = delivery;
    return { branch, remove: () => git.text("update-ref", "-d", `refs/heads/${branch}`, commit) };
  });
}

/** After `apply`, or a turn in place. A change that the user made is theirs to keep. */
export async function refuseIfInFiles(objectStore: ObjectStore, run: RunState): Promise<void> {
  const { candidate, agent } = run.attempts.at(-1) ?? {};
  if (!candidate || run.contract.advisory || agent === EXISTING_CHANGE_AGENT) return;
  const { tree } = await snapshotCheckout(objectStore);
  if (await holdsChange(objectStore.git, run.contract.base, candidate, tree))
    throw cannotRollBack(
      run,
      "its change is in your files",
      `To undo it there, run \`cbc diff ${run.runId} | git apply -R\`.`,
    );
}

function cannotRollBack({ runId }: RunState, why: string, hint: string): UsageError {
  return new UsageError(`run ${runId} cannot be rolled back: ${why}`, `Nothing was changed. ${hint}`);
}

/**
 * A branch that has the run's change in a commit of its own, as a squash, a rebase or `cbc apply` leaves it: one whose
 * message names the run, or that has most of its edits.
 */
async function copyOfChange(
  objectStore: ObjectStore,
  git: Git,
  run: RunState,
): Promise<{ commit: string; branch: string } | null> {
  const { candidate } = run.separated ?? run.attempts.at(-1) ?? {};
  if (!candidate?.changes.length) return null;
  const base = deliveryBaseOf(run);
  const own = run.delivery?.branch ?? branchOf(run);
  const refs = (await git.text("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")).split("\n");
  // Another task's branch may hold the same change, and is not the user's work.
  const others = refs.filter(
    (ref) => ref !== "" && !/^refs\/(heads|remotes\/[^/]+)\/cbc\//.test(ref) && !ref.endsWith(`/${own}`),
  );
  const revisions = [
    ...others,
    `^${base}`,
    ...(run.contract.base_has_uncommitted_work ? [`^${run.contract.base}^`] : []),
  ];
  const paths = touchedPaths(candidate.changes).slice(0, MAX_PATHS);
  const stdin = lines(revisions);
  const format = ["--ignore-missing", "--source", "--format=%H %S", `--max-count=${MAX_COMMITS}`];
  const search = async (...filter: string[]): Promise<string[][]> =>
    others.length === 0
      ? []
      : (
          await workingGit(objectStore)
            .with({ stdin })
            .text("log", ...format, "--stdin", ...filter)
        )
          .split("\n")
          .filter(Boolean)
          .map((row) => row.split(" "));
  const found = ([commit = "", ref = ""]: string[]): { commit: string; branch: string } => ({
    commit,
    branch: ref.replace(/^refs\/\w+\//, ""),
  });

  const [named] = await search("--fixed-strings", `--grep=Cbc-Run: ${run.runId}`);
  if (named) return found(named);
  for (const row of (await search("--", ...paths)).reverse()) {
    if (await holdsChange(objectStore.git, base, candidate, row[0] ?? "")) return found(row);
  }
  return null;
}
