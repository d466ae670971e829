// A challenge may be wrong, so the retries that it causes never cost the verified change that they began from.
import type { FactOf } from "../ledger/events.js";
import { decisionFact } from "../run/decisions.js";
import { taskLimitReached } from "../run/limits.js";
import type { Attempt, RunState } from "../run/run-state.js";
import { plural } from "../text.js";
import { type GateDecision, violationIn } from "../verdict/gate.js";
import { failuresIn } from "./facts.js";

/** Has the best verified attempt wait for a person. Null unless a challenge has sent a verified change back. */
export function fallback({ attempts }: RunState, why: string): FactOf<"decision_made"> | null {
  const verified = attempts.filter(({ verification, risk }) => verification?.status === "VERIFIED" && risk);
  const passes = ({ challenge }: Attempt): number => challenge?.results.filter(({ passed }) => passed).length ?? 0;
  const [best] = verified.toSorted((a, b) => passes(b) - passes(a) || b.number - a.number);
  if (!best || !verified.some(({ challenge }) => failuresIn(challenge).length > 0)) return null;
  const failures = failuresIn(best.challenge).length;
  const fails = failures > 0 ? ` but fails ${plural(failures, "challenge test")}` : "";
  return decisionFact(best, { decision: "escalate", reason: `attempt ${best.number} is verified${fails}, and ${why}` });
}

/** The decision that replaces this one, where the retries are over and have not ended on the best attempt. */
export function fallbackAfter(
  run: RunState,
  last: Attempt,
  { decision, reason }: GateDecision,
): FactOf<"decision_made"> | null {
  if (decision === "retry") {
    const limitReached = taskLimitReached(run);
    return limitReached && fallback(run, limitReached.reason);
  }
  // As among an attempt's candidates, one that attacked the checks yields to one that is verified. No other breach does.
  const violation = last.verification && violationIn(last.verification);
  const hasYielded = decision === "quarantine" && violation !== undefined && violation !== "wrote-outside";
  if (decision !== "give_up" && decision !== "escalate" && !hasYielded) return null;
  const better = fallback(run, `attempt ${last.number} ended worse: ${reason}`);
  return better?.attempt === last.number ? null : better;
}
