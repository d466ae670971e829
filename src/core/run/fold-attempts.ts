// The part of `fold` that follows attempts and their lanes.

import type { LedgerEvent } from "../ledger/events.js";
import { mostSevereFirst } from "../verdict/finding.js";
import type { Attempt, Lane, RunState } from "./run-state.js";

export function attemptsAfter(run: RunState, event: LedgerEvent): readonly Attempt[] {
  if (event.type === "run_resumed") return takenUp(run.attempts);
  if (!("attempt" in event)) return run.attempts;
  const attempt = run.attempts.find(({ number }) => number === event.attempt) ?? { number: event.attempt, lanes: [] };
  const changed = changedBy(attempt, event, run.contract.gearbox === null || event.attempt === 0);
  return changed ? [...run.attempts.filter((other) => other !== attempt), changed] : run.attempts;
}

function changedBy(attempt: Attempt, event: LedgerEvent, isSingle: boolean): Attempt | null {
  const inLane = (news: Omit<Lane, "lane">): Attempt => {
    const lane = ("lane" in event ? event.lane : undefined) ?? 1;
    const amended = withChallenge({ ...attempt.lanes.find((other) => other.lane === lane), ...news, lane });
    const lanes = [...attempt.lanes.filter((other) => other.lane !== lane), amended].sort((a, b) => a.lane - b.lane);
    return { ...attempt, ...((isSingle || attempt.selection?.lane === lane) && amended), lanes };
  };
  switch (event.type) {
    case "attempt_started":
      return inLane({ prompt: event.prompt, agent: event.agent });
    case "agent_finished":
      return inLane({ report: event.report, agentSeconds: event.duration_seconds, tree: event.tree });
    case "agent_stopped":
      // With no lane it was the reviewer or the challenger.
      return event.lane === undefined ? null : inLane({ stopped: event });
    case "candidate_committed":
      return inLane({ candidate: event.candidate, committedAt: event.seq });
    case "files_rated":
      // Before the first attempt they are only for the record: the baseline holds what follows from them.
      return event.attempt === 0 ? null : inLane({ ratings: event.ratings });
    case "verdict_reached":
      return inLane({ verdict: event.verification, unsafeClaim: event.unsafe_claim });
    case "challenge_run":
      return inLane({ challenge: event });
    case "candidate_selected":
      return { ...attempt, ...attempt.lanes.find(({ lane }) => lane === event.lane), selection: event };
    case "decision_made": {
      const { risk, decision, reason, limit } = event;
      return { ...attempt, risk, gateDecision: { decision, reason, limit } };
    }
    case "review_finished":
      return { ...attempt, review: event };
    default:
      return null;
  }
}

function withChallenge(lane: Lane): Lane {
  const { verdict, challenge } = lane;
  if (!verdict || !challenge) return verdict ? { ...lane, verification: verdict } : lane;
  const findings = mostSevereFirst([...verdict.findings, ...challenge.findings]);
  const not_checked = [...verdict.not_checked, ...challenge.not_checked];
  return { ...lane, verification: { ...verdict, findings, not_checked } };
}

/** Forgets the calls that came to nothing, so that they are made again: those cut short, and those that met no capacity. */
function takenUp(attempts: readonly Attempt[]): readonly Attempt[] {
  const last = attempts.at(-1);
  if (!last || last.number === 0) return attempts;
  const earlier = attempts.slice(0, -1);
  if (last.gateDecision?.decision === "wait")
    return last.review ? [...earlier, { ...last, review: undefined, gateDecision: undefined }] : earlier;
  if (last.selection) return attempts;
  const lanes = last.lanes.filter(({ report }) => report);
  return lanes.length === 0 ? earlier : [...earlier, { ...last, lanes }];
}
