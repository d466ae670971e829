import { UsageError } from "../errors.js";
import type { FactOf } from "../ledger/events.js";
import type { RunState } from "./run-state.js";

const MIN_TREE_CHARS = 7;

/** A person's approval of the run's last tree. With `tree`, only if that is the one which they saw. */
export function approvalOf(run: RunState, by: string, reason: string, tree?: string): FactOf<"approval_granted"> {
  const { candidate, verification } = run.attempts.at(-1) ?? {};
  const refusal = (why: string, hint: string): UsageError =>
    new UsageError(`run ${run.runId} cannot be approved: ${why}`, hint);
  if (!candidate || (tree !== undefined && !(tree.length >= MIN_TREE_CHARS && candidate.tree.startsWith(tree))))
    throw refusal(`its tree is ${candidate?.tree}, and not "${tree}"`, `Read it again with \`cbc show ${run.runId}\`.`);
  if (verification?.status === "UNPROVEN" && reason.trim() === "")
    throw refusal("it is UNPROVEN, and no reason was given", `To accept it on the record, add --reason "…".`);
  return { type: "approval_granted", tree: candidate.tree, contract_hash: run.contractHash, by, reason };
}
