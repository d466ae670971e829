import type { Decision } from "../verdict/gate.js";
import { isAtMost, type RiskLevel } from "../verdict/risk.js";
import type { Verdict } from "../verdict/verdict.js";

/** What CI does with a change: lets it through, holds it for a person, or fails it by its verdict. */
export interface CiDecision {
  outcome: "admitted" | "held" | "refused";
  max_risk: RiskLevel;
  reason: string;
}

export interface CiInputs {
  verdict: Verdict;
  risk: RiskLevel;
  decision: Decision | null;
  approvedBy: string | null;
  addsCredential?: boolean;
  failsChallenge?: boolean;
}

export function ciDecisionOf(
  { verdict, risk, decision, approvedBy, addsCredential, failsChallenge }: CiInputs,
  maxRisk: RiskLevel,
): CiDecision {
  const ruled = (outcome: CiDecision["outcome"], reason: string): CiDecision => ({
    outcome,
    max_risk: maxRisk,
    reason,
  });
  if (verdict !== "VERIFIED") return ruled("refused", `the change is ${verdict}`);
  if (approvedBy !== null) return ruled("admitted", `verified, and approved by ${approvedBy}`);
  if (addsCredential) return ruled("held", "verified, but it adds a credential, which needs approval");
  if (failsChallenge) return ruled("held", "verified, but it fails a challenge test, which needs approval");
  if (!isAtMost(risk, maxRisk)) return ruled("held", `verified, but its ${risk} risk is above the limit of ${maxRisk}`);
  // A higher limit answers a concern about risk, and no other.
  const isAboutRisk = decision === "deliver" || decision === "review" || (decision === "escalate" && risk === "high");
  return isAboutRisk
    ? ruled("admitted", `verified, and its ${risk} risk is within the limit of ${maxRisk}`)
    : ruled("held", "verified, but the gate did not release it");
}
