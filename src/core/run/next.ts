import { fallbackAfter } from "../challenge/fallback.js";
import { awaitsChallenge, nextOnChallenge } from "../challenge/next-on-challenge.js";
import { nextOnForge } from "../forge/next-on-forge.js";
import { EXISTING_CHANGE_AGENT, isDeliverablePush } from "../forge/permission.js";
import type { Candidate, TaskState } from "../ledger/events.js";
import { waitForEarlier } from "../queue/dependency.js";
import { isBlocking } from "../verdict/finding.js";
import type { GateDecision } from "../verdict/gate.js";
import { waitFor } from "./capacity.js";
import { carriedApprovalOf, needsNoAgent } from "./continuation.js";
import { decisionAfterReview, decisionFact, decisionOn, verdictFact } from "./decisions.js";
import { costLeft, type DailySpending, dailyLimitReached, taskLimitReached } from "./limits.js";
import { nextInLanes } from "./next-in-lanes.js";
import { remediationOf } from "./remediation.js";
import { type Attempt, laneOf, type RunState, runsUpTo } from "./run-state.js";
import { record, type Step } from "./step.js";
import { deliverableOf } from "./without-uncommitted.js";

/**
 * Everything that a run should be doing now; nothing, once it rests. A step that was begun and not finished is simply
 * chosen again, and one that is no longer chosen is to be ended. `today` is needed only under a daily limit.
 */
export function next(run: RunState, today: DailySpending | null = null): Step[] {
  if (run.state !== "running") return [];
  const own = withRestOfBaseline(run, nextSteps(run, today));
  const steps = isBuilding(run, own) ? [...own, ...nextOnChallenge(run, today)] : own;
  const dailyLimit = today && dailyLimitReached(run.contract.budget, today);
  if (!dailyLimit || !steps.some((step) => startsAgentCall(run, step))) return steps;
  const others = steps.filter((step) => !startsAgentCall(run, step));
  if (others.length > 0) return others;
  return run.contract.experiment
    ? settle("failed", dailyLimit.reason)
    : [record({ type: "run_settled", state: "waiting_capacity", ...dailyLimit })];
}

/** The rest of a baseline runs beside the agent. No candidate is judged before it, since that would run it too. */
function withRestOfBaseline({ baseline }: RunState, steps: Step[]): Step[] {
  const isWanted = baseline?.is_partial && steps.some(({ kind }) => ["author", "commit", "judge"].includes(kind));
  return isWanted ? [{ kind: "baseline" }, ...steps.filter(({ kind }) => kind !== "judge")] : steps;
}

/** From the first attempt, for as long as another candidate may come. The challenge goes on beside all of that. */
function isBuilding({ attempts }: RunState, steps: readonly Step[]): boolean {
  const last = attempts.at(-1);
  if (!last) return steps.some(({ kind }) => kind === "author");
  return last.number > 0 && ["retry", "wait"].includes(last.gateDecision?.decision ?? "retry");
}

function startsAgentCall({ attempts, isReviewerRunning, challenge }: RunState, step: Step): boolean {
  if (step.kind === "write_challenge") return !challenge.isRunning;
  if (step.kind === "review" || step.kind === "diagnose") return !isReviewerRunning;
  if (step.kind !== "author" || step.agent === EXISTING_CHANGE_AGENT) return false;
  return !attempts.some(({ number, lanes }) => number === step.attempt && lanes.some(({ lane }) => lane === step.lane));
}

function nextSteps(run: RunState, today: DailySpending | null): Step[] {
  const attempt = run.attempts.at(-1);
  if (!attempt) return firstSteps(run, today);
  const { verification, gateDecision } = attempt;
  if (gateDecision) {
    const fallback = fallbackAfter(run, attempt, gateDecision);
    return fallback ? [record(fallback)] : stepsAfterDecision(run, attempt, gateDecision, today);
  }
  return !verification || awaitsChallenge(run, laneOf(attempt))
    ? nextInLanes(run, attempt, today)
    : [record(decisionOn(run, attempt, verification))];
}

function firstSteps(run: RunState, today: DailySpending | null): Step[] {
  if (run.contract.advisory) return startAttempt(run, 1, today);
  if (needsNoAgent(run, 1)) return nextInLanes(run, { number: 1, lanes: [] }, today);
  if (!run.baseline) return [{ kind: "baseline" }];
  const { checks, findings } = run.baseline;
  if (findings.some(isBlocking)) return [record(verdictFact(run, 0, { lane: 1 }, { checks, findings }))];
  return run.plan ? startAttempt(run, 1, today) : [{ kind: "plan" }];
}

function startAttempt(run: RunState, number: number, today: DailySpending | null): Step[] {
  const limitReached = taskLimitReached(run);
  return limitReached ? settle("failed", limitReached.reason) : nextInLanes(run, { number, lanes: [] }, today);
}

function stepsAfterDecision(
  run: RunState,
  attempt: Attempt,
  { decision }: GateDecision,
  today: DailySpending | null,
): Step[] {
  const { candidate, verification } = attempt;
  if (run.contract.advisory || (run.contract.experiment && decision !== "retry"))
    return verification?.status === "VERIFIED" ? settle("completed") : giveUp(run, attempt);
  const approval = carriedApprovalOf(run, attempt);
  if (approval) return [record(approval)];
  const isApproved = candidate !== undefined && run.approval?.tree === candidate.tree;
  if (isApproved && run.approval?.keep_tests)
    return [{ kind: "keep_challenge", attempt: attempt.number, lane: laneOf(attempt), candidate }];
  switch (isApproved || isDeliverablePush(run, attempt) ? "deliver" : decision) {
    case "deliver":
      return deliver(run, candidate);
    case "review":
      return review(run, attempt, today);
    case "retry":
      return diagnose(run, attempt, today) ?? startAttempt(run, attempt.number + 1, today);
    case "give_up":
      return giveUp(run, attempt);
    case "wait":
      // To end the challenger now would only have it asked again.
      return nextOnChallenge(run, today).length > 0 ? [] : [record(waitFor(run, attempt))];
    case "escalate":
      return settle("waiting_human");
    case "quarantine":
      return settle("quarantined");
  }
}

function deliver(run: RunState, candidate: Candidate | undefined): Step[] {
  const { forge, delivery, after } = run.contract;
  if (!candidate || delivery === "none" || (run.delivery && !forge)) return settle("completed");
  const deliverable = deliverableOf(run, candidate);
  if (!deliverable && after) return [record(waitForEarlier())];
  if (!deliverable) return [{ kind: "separate", candidate }];
  return forge ? nextOnForge(run, forge, deliverable) : [{ kind: "deliver", candidate: deliverable }];
}

function giveUp(run: RunState, attempt: Attempt): Step[] {
  const remediation = remediationOf(run, attempt);
  return remediation ? [record({ type: "run_settled", state: "failed" }, remediation)] : settle("failed");
}

function review(run: RunState, attempt: Attempt, today: DailySpending | null): Step[] {
  const { reviewer } = run.contract;
  const { candidate, number } = attempt;
  if (reviewer === null || !candidate) return settle("waiting_human");
  if (attempt.review) return [record(decisionAfterReview(run, attempt, attempt.review))];
  const limitReached = run.isReviewerRunning ? null : taskLimitReached(run);
  return limitReached
    ? [record(decisionFact(attempt, { decision: "escalate", reason: `it needs a review, and ${limitReached.reason}` }))]
    : [{ kind: "review", attempt: number, reviewer, candidate, allowanceUsd: costLeft(run, today) }];
}

/** After repeated failure the reviewer is asked what is wrong, once in a task. Null where the next attempt may begin. */
function diagnose(run: RunState, attempt: Attempt, today: DailySpending | null): Step[] | null {
  const { reviewer, diagnose_after } = run.contract;
  const { candidate, number } = attempt;
  if (run.diagnosis?.edited)
    return [record(decisionFact(attempt, { decision: "quarantine", reason: `the reviewer ${reviewer} edited files` }))];
  const failures = run.attempts.filter(({ verification }) => verification?.status !== "VERIFIED").length;
  const isDue = diagnose_after !== null && failures >= diagnose_after && !runsUpTo(run).some((own) => own.diagnosis);
  if (!isDue || reviewer === null || !candidate) return null;
  return [{ kind: "diagnose", attempt: number, reviewer, candidate, allowanceUsd: costLeft(run, today) }];
}

function settle(state: TaskState, reason?: string): Step[] {
  return [record({ type: "run_settled", state, reason })];
}
