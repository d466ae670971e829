import { testsToKeep } from "../challenge/keeping.js";
import { UsageError } from "../errors.js";
import type { FactOf } from "../ledger/events.js";
import type { RunState } from "./run-state.js";

const MIN_TREE_CHARS = 7;

export interface ApprovalTerms {
  /** The tree that the person saw. If the run has another by now, the approval is refused. */
  tree?: string;
  /** Adds the challenge tests that the change passes to it, and verifies it again. */
  keepTests?: boolean;
}

/** A person's approval of the run's last tree. */
export function approvalOf(
  run: RunState,
  by: string,
  reason: string,
  { tree, keepTests }: ApprovalTerms = {},
): FactOf<"approval_granted"> {
  const { candidate, verification } = run.attempts.at(-1) ?? {};
  const refusal = (why: string, hint: string): UsageError =>
    new UsageError(`run ${run.runId} cannot be approved: ${why}`, hint);
  if (!candidate || (tree !== undefined && !(tree.length >= MIN_TREE_CHARS && candidate.tree.startsWith(tree))))
    throw refusal(`its tree is ${candidate?.tree}, and not "${tree}"`, `Read it again with \`cbc show ${run.runId}\`.`);
  if (verification?.status === "UNPROVEN" && reason.trim() === "")
    throw refusal("it is UNPROVEN, and no reason was given", `To accept it on the record, add --reason "…".`);
  if (keepTests && testsToKeep(run).length === 0)
    throw refusal(
      "it has no challenge test to keep",
      "One must pass, in a file that the task allows and that the change does not touch. Leave --keep-tests out.",
    );
  const keeping = keepTests ? { keep_tests: true as const } : {};
  return { type: "approval_granted", tree: candidate.tree, contract_hash: run.contractHash, by, reason, ...keeping };
}
