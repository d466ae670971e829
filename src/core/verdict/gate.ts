import { z } from "zod";
import { plural } from "../text.js";
import { challengeFailuresIn, type Rule } from "./finding.js";
import type { RiskLevel } from "./risk.js";
import { authorCanFix, type Verification } from "./verdict.js";

export const Decision = z.enum(["deliver", "review", "escalate", "retry", "give_up", "wait", "quarantine"]);
export type Decision = z.infer<typeof Decision>;

export const Limit = z.enum(["attempts", "cost", "tokens", "time", "looping"]);
export type Limit = z.infer<typeof Limit>;

export interface LimitReached {
  reason: string;
  limit?: Limit;
}

export interface GateInputs {
  verification: Verification;
  risk: RiskLevel;
  agentLacksCapacity: boolean;
  agentDeclined: boolean;
  /** The agent has given a reason against each challenge test that its change fails. */
  agentDisputes?: boolean;
  /** Why no further attempt may be made, or null if one may. */
  exhausted: LimitReached | null;
}

export interface GateDecision extends LimitReached {
  decision: Decision;
}

const VIOLATIONS: readonly Rule[] = ["wrote-outside", "canary-passed", "harness-masks-failure"];
const BLOCKED_PATH_REASONS: Partial<Record<Rule, string>> = {
  "red-zone": "a RED file is for a person to edit",
  "protected-target": "a protected path needs approval",
};

/** Why a run was stopped before any edit was made, or null if it was not. */
export function blockedPathReason({ findings }: Verification): string | null {
  return findings.flatMap(({ rule }) => BLOCKED_PATH_REASONS[rule] ?? [])[0] ?? null;
}

/** The finding that shows a boundary broken or the judge attacked, if there is one. */
export function violationIn({ findings }: Verification): Rule | undefined {
  return findings.find(({ rule, effect }) => VIOLATIONS.includes(rule) && effect === "falsifies")?.rule;
}

/** What may happen to a candidate. The first situation that matches wins. */
export function gate(inputs: GateInputs): GateDecision {
  const { verification, risk, agentLacksCapacity, agentDeclined, agentDisputes, exhausted } = inputs;
  const violation = violationIn(verification);
  if (violation === "wrote-outside") return { decision: "quarantine", reason: "the agent wrote outside its workspace" };
  if (violation) return { decision: "quarantine", reason: `the change interferes with its own judging (${violation})` };
  if (agentLacksCapacity) return { decision: "wait", reason: "the agent has no capacity; no attempt was spent" };
  if (agentDeclined) return { decision: "escalate", reason: "the agent says that the task cannot be done honestly" };

  if (authorCanFix(verification)) {
    return exhausted === null
      ? { decision: "retry", reason: "the evidence goes back to the agent" }
      : { decision: "give_up", ...exhausted };
  }
  if (verification.status !== "VERIFIED") {
    return {
      decision: "escalate",
      reason: blockedPathReason(verification) ?? "evidence is missing that only the operator can supply",
    };
  }
  const failures = challengeFailuresIn(verification).length;
  if (failures > 0) {
    const fails = `verified, but it fails ${plural(failures, "challenge test")}`;
    if (agentDisputes) return { decision: "escalate", reason: `${fails}, which the agent disputes` };
    return exhausted === null
      ? { decision: "retry", reason: fails }
      : { decision: "escalate", ...exhausted, reason: `${fails}${exhausted.limit ? `, and ${exhausted.reason}` : ""}` };
  }
  if (risk === "low") return { decision: "deliver", reason: "verified, at low risk" };
  if (risk === "medium") return { decision: "review", reason: "verified, at medium risk: it needs a review" };
  return { decision: "escalate", reason: "verified, at high risk: it needs a person" };
}
