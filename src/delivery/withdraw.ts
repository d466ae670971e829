import { UsageError } from "../core/errors.js";
import type { RunState } from "../core/run/run-state.js";
import { listed } from "../core/text.js";
import { findCommit } from "../system/git/checkout.js";
import type { ObjectStore } from "../system/git/object-store.js";
import { branchOf } from "./branch.js";

/** The run's branch, if it is there, holds only our commit, and nothing depends on it. Anything else is refused. */
export async function withdrawable(
  { checkout: { repository } }: ObjectStore,
  run: RunState,
): Promise<{ branch: string; remove(): Promise<unknown> } | null> {
  if (!repository) return null;
  const { git } = repository;
  const branch = run.delivery?.branch ?? branchOf(run);
  const ref = `refs/heads/${branch}`;
  const refusal = (why: string, hint: string): UsageError =>
    new UsageError(`run ${run.runId} cannot be rolled back: ${why}`, `Nothing was changed. ${hint}`);

  const tip = await findCommit(repository, ref);
  // A crash can leave the branch made, and its delivery unrecorded.
  const ours = run.delivery?.commit ?? tip;
  if (ours === null) return null;
  const holders = await git.maybe("for-each-ref", "--format=%(refname:short)", "--contains", ours, "refs/heads");
  const others = (holders ?? "").split("\n").filter((name) => name !== "" && name !== branch);
  if (others.length > 0)
    throw refusal(`its commit is in ${listed(others)}`, `To undo it there, run \`git revert ${ours.slice(0, 10)}\`.`);
  if (tip === null) return null;

  const isUntouched =
    run.delivery !== undefined ||
    (await git.text("rev-parse", `${tip}^{tree}`, `${tip}^`)) ===
      `${run.attempts.at(-1)?.candidate?.tree}\n${run.contract.base}`;
  if (tip !== ours || !isUntouched)
    throw refusal(`${branch} holds commits that cbc did not make`, "If you want neither, delete the branch yourself.");
  if ((await git.text("for-each-ref", "--format=%(worktreepath)", ref)) !== "")
    throw refusal(`${branch} is checked out`, "Switch to another branch there first.");
  return { branch, remove: () => git.text("update-ref", "-d", ref, tip) };
}
