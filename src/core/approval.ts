import { UsageError } from "./errors.js";
import type { FactOf } from "./events.js";
import type { RunState } from "./fold.js";

/** A person's approval of the run's last tree. It may accept an UNPROVEN change, but never a refuted one. */
export function approvalOf(run: RunState, by: string, reason: string): FactOf<"approval_granted"> {
  const { candidate, verification } = run.attempts.at(-1) ?? {};
  const refuse = (why: string, hint = `Run \`cbc show ${run.runId}\` to see how it ended.`): UsageError =>
    new UsageError(`run ${run.runId} cannot be approved: ${why}`, hint);

  if (run.contract.advisory) throw refuse("it only judged an existing change", "Commit or merge that change as usual.");
  if (run.delivery?.branch) throw refuse("it is already delivered", `Merge the branch ${run.delivery.branch}.`);
  const ranOutUnproven = run.state === "failed" && verification?.status === "UNPROVEN";
  if (run.state !== "waiting_human" && !ranOutUnproven) throw refuse(`it is ${run.state.replace("_", " for ")}`);
  if (!candidate || candidate.changes.length === 0) throw refuse("it changed nothing");
  if (verification?.status !== "VERIFIED" && verification?.status !== "UNPROVEN") {
    throw refuse(`its verdict is ${verification?.status}`);
  }
  if (verification.status === "UNPROVEN" && reason.trim() === "") {
    throw refuse("it is UNPROVEN, and no reason was given", `To accept it on the record, add --reason "…".`);
  }
  return { type: "approval_granted", tree: candidate.tree, contract_hash: run.contractHash, by, reason };
}
