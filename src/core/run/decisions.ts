import { disputeOf } from "../challenge/disputes.js";
import { failuresIn, isSameTest } from "../challenge/facts.js";
import type { FactOf } from "../ledger/events.js";
import { findingForOmittedEdits, withOmittedFiles } from "../left-out.js";
import { firstLine, listed, plural } from "../text.js";
import { type Finding, finding, isBlocking } from "../verdict/finding.js";
import { type GateDecision, gate, type LimitReached } from "../verdict/gate.js";
import { riskOf } from "../verdict/risk.js";
import { decideVerdict, type Evidence, type Verification } from "../verdict/verdict.js";
import { reasonToHold } from "./continuation.js";
import { secondsLeft, taskLimitReached } from "./limits.js";
import { type Attempt, attemptsIncludingEarlierRun, type Lane, type RunState } from "./run-state.js";

/** A timer and the ledger's clock do not quite agree. */
const CLOCK_SLACK_SECONDS = 0.25;

/** Why the agent's turn left nothing worth judging, or null. What an agent wrote before it crashed is still judged. */
export function agentFault(
  run: RunState,
  { report, candidate, agentSeconds = 0, agent = run.contract.agent }: Lane,
): Finding | null {
  if (!report) return null;
  if (report.wrote_outside) {
    return finding("wrote-outside", `${agent} wrote outside its workspace: ${listed(report.wrote_outside)}.`, {
      hint: `Files that it deleted were put back${report.backup ? `, and ${report.backup} has each file as it was` : ""}. Isolation prevents this.`,
    });
  }
  const said = firstLine(report.summary, 300);
  switch (report.outcome) {
    case "timed_out":
      return agentSeconds < run.contract.budget.seconds_per_attempt - CLOCK_SLACK_SECONDS &&
        secondsLeft(run) > CLOCK_SLACK_SECONDS
        ? finding("timed-out", `${agent} was ended at its own time limit.`, {
            hint: `If the work needs longer, raise agents.${agent}.limits.seconds in your config.`,
          })
        : attemptTimedOut(run, agentSeconds);
    case "no_capacity":
      return finding("agent-failed", `${agent} has no capacity: ${said}`, {
        hint: "`cbc run` takes the task up again when its wait is over.",
      });
    case "unauthenticated":
      return finding("agent-failed", `${agent} could not log in: ${said}`, {
        hint: "Log in with the agent's own program, or set its API key; `cbc doctor` shows which login it sees.",
      });
    case "crashed":
      if (candidate?.changes.length) return findingForOmittedEdits(report.left_out ?? []);
      return finding("agent-failed", `${agent} crashed and changed nothing: ${said}`, {
        effect: "unproven_author",
        detail: report.summary,
      });
    case "finished":
      return findingForOmittedEdits(report.left_out ?? []);
    case "declined":
      return null;
  }
}

/** Names the task's deadline or the attempt's, whichever was nearer after `agentSeconds` of work. */
export function attemptTimedOut(run: RunState, agentSeconds: number): Finding {
  const { seconds_per_attempt, seconds } = run.contract.budget;
  const isTaskDeadline = secondsLeft(run) < seconds_per_attempt - agentSeconds;
  const [message, flag] = isTaskDeadline
    ? [`The task has used up its ${seconds} s.`, "--max-seconds"]
    : [`The attempt passed its deadline of ${seconds_per_attempt} s.`, "--max-seconds-per-attempt"];
  return finding("timed-out", message, { hint: `If the work needs longer, raise ${flag}.` });
}

export function verdictFact(run: RunState, attempt: number, lane: Lane, evidence: Evidence): FactOf<"verdict_reached"> {
  const { left_out = [], advisory, required_checks } = run.contract;
  const ignored = lane.report?.left_out?.filter(({ reason }) => reason === "ignored") ?? [];
  const verification = decideVerdict(withOmittedFiles(evidence, [...left_out, ...ignored], advisory), required_checks);
  return {
    type: "verdict_reached",
    attempt,
    lane: lane.lane,
    tree: lane.candidate?.tree ?? "",
    verification,
    unsafe_claim: lane.report?.claimed_success === true && verification.status === "FALSIFIED",
  };
}

export function decisionOn(run: RunState, attempt: Attempt, verification: Verification): FactOf<"decision_made"> {
  const risk = riskOf(run.contract, attempt.candidate?.changes ?? [], verification, attempt.ratings);
  const { challenger, report } = run.challenge.written ?? {};
  if (report?.wrote_outside) {
    const reason = `the challenger ${challenger} wrote outside its workspace: ${listed(report.wrote_outside)}`;
    return decisionFact({ ...attempt, risk }, { decision: "quarantine", reason });
  }
  const gateDecision = gate({
    verification,
    risk: risk.level,
    agentLacksCapacity: attempt.report?.outcome === "no_capacity",
    agentDeclined: attempt.report?.outcome === "declined",
    agentDisputes: failuresIn(attempt.challenge).every((test) => disputeOf(run, test) !== null),
    exhausted: limitReachedAt(run, attempt),
  });
  if (gateDecision.decision !== "retry" && lacksOnlyWitness(run, attempt))
    return decisionFact({ ...attempt, risk }, { decision: "escalate", reason: "only a witness is missing" });
  const doubt = hasOpenFailure(run, attempt)
    ? "verified, but a challenge test that an earlier attempt failed gave no result"
    : reasonToHold(run, attempt);
  if (doubt && ["deliver", "review"].includes(gateDecision.decision))
    return decisionFact({ ...attempt, risk }, { decision: "escalate", reason: doubt });
  // Asking again until a reviewer says yes would make a review worthless.
  const wasRejected =
    gateDecision.decision === "review" &&
    earlierAttemptWithSameTree(run, attempt)?.review?.answer?.decision === "reject";
  return decisionFact(
    { ...attempt, risk },
    wasRejected
      ? { decision: "escalate", reason: "the agent gave the tree that the reviewer rejected again", limit: "looping" }
      : gateDecision,
  );
}

/** A review can only hold a change back. */
export function decisionAfterReview(
  run: RunState,
  attempt: Attempt,
  { reviewer, report, answer, problem, edited }: FactOf<"review_finished">,
): FactOf<"decision_made"> {
  const decide = (decision: GateDecision["decision"], reason: string): FactOf<"decision_made"> =>
    decisionFact(attempt, { decision, reason });
  if (edited) return decide("quarantine", `the reviewer ${reviewer} edited files`);
  if (report?.outcome === "no_capacity") return decide("wait", `the reviewer ${reviewer} has no capacity`);
  if (!answer) return decide("escalate", `there is no review from ${reviewer}: ${problem}`);
  if (answer.decision === "approve") return decide("deliver", `verified, and approved by the reviewer ${reviewer}`);
  const exhausted = limitReachedAt(run, attempt);
  return exhausted
    ? decide("escalate", `the reviewer ${reviewer} rejected it, and ${exhausted.reason}`)
    : decide("retry", `the reviewer ${reviewer} rejected it`);
}

/** A decision on an attempt whose risk is known. It replaces any earlier one. */
export function decisionFact({ number, risk }: Attempt, gateDecision: GateDecision): FactOf<"decision_made"> {
  return { type: "decision_made", attempt: number, risk: risk ?? { level: "high", reasons: [] }, ...gateDecision };
}

/** A goal whose intent nobody named may be no fix, and then no attempt can give it a witness. */
function lacksOnlyWitness({ contract }: RunState, { candidate, verification, report }: Attempt): boolean {
  const blocking = verification?.findings.filter(isBlocking) ?? [];
  // One that names a check says that nothing passes there.
  const isAllThatLacks = blocking.length > 0 && blocking.every(({ rule, check }) => rule === "no-witness" && !check);
  return (
    contract.intent_is_assumed === true && candidate !== undefined && report?.outcome === "finished" && isAllThatLacks
  );
}

function hasOpenFailure({ attempts }: RunState, { challenge }: Attempt): boolean {
  const failed = attempts.flatMap((earlier) => failuresIn(earlier.challenge));
  return failed.some((test) => !challenge?.results.some((result) => isSameTest(result, test)));
}

function earlierAttemptWithSameTree(run: RunState, attempt: Attempt): Attempt | undefined {
  return attemptsIncludingEarlierRun(run).find(
    (other) => other !== attempt && other.candidate?.tree === attempt.candidate?.tree,
  );
}

function limitReachedAt(run: RunState, attempt: Attempt): LimitReached | null {
  const { budget, advisory } = run.contract;
  if (advisory) return { reason: "the change is not verified" };
  if (run.cause === "restore") return { reason: "no agent edits a change that a person went back to" };
  if (attempt.number === 0) return { reason: "no agent was called, since none could help" };
  const sameTree = earlierAttemptWithSameTree(run, attempt);
  if (sameTree) {
    const where = run.attempts.includes(sameTree) ? "" : " of the run before";
    return { limit: "looping", reason: `the agent gave the same tree as in attempt ${sameTree.number}${where}` };
  }
  return attempt.number >= budget.attempts
    ? { limit: "attempts", reason: `the budget of ${plural(budget.attempts, "attempt")} is spent` }
    : taskLimitReached(run);
}
