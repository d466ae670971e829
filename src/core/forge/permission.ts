// Who has allowed what to happen to a change on a forge.
import type { Contract } from "../contract.js";
import { openRequestOf } from "../run/continuation.js";
import type { Attempt, RunState } from "../run/run-state.js";
import { addsCredential } from "../verdict/finding.js";

/** The agent of a change that is there already: it leaves the files as it finds them. */
export const EXISTING_CHANGE_AGENT = "existing";

/** The task is a person's own `git push`, and has no agent. */
export function isPush({ agent, advisory }: Contract): boolean {
  return agent === EXISTING_CHANGE_AGENT && !advisory;
}

/** Whoever pushes has asked for a pull request, so a verified push gets one at any risk, unless that publishes a credential. */
export function isDeliverablePush({ contract }: RunState, { verification, gateDecision }: Attempt): boolean {
  if (verification?.status !== "VERIFIED" || addsCredential(verification)) return false;
  return isPush(contract) && gateDecision?.decision !== "quarantine";
}

/** Why only a person may merge the run's change, or null if cbc may. */
export function obstacleToMerge(run: RunState): string | null {
  const { contract, attempts, approval } = run;
  const { candidate, verification, gateDecision, risk } = attempts.at(-1) ?? {};
  if (contract.delivery !== "auto-merge") return "auto-merge is not turned on";
  if (verification?.status !== "VERIFIED") return "it is not verified";
  if (!approval && openRequestOf(run)) return "changes were asked for";
  if (gateDecision?.decision !== "deliver" && approval?.tree !== candidate?.tree) return `its risk is ${risk?.level}`;
  const isTrusted = contract.environment.isolated || contract.forge?.merge_without_isolation;
  return isTrusted ? null : "it was checked without isolation";
}
