// The part of `next` that has a challenge written, sorted on the base, and run on each candidate.
import type { FactOf } from "../ledger/events.js";
import { agentFault } from "../run/decisions.js";
import { costLeft, type DailySpending, dailyLimitReached, taskLimitReached } from "../run/limits.js";
import { type Attempt, type Lane, type RunState, runsUpTo } from "../run/run-state.js";
import { record, type Step } from "../run/step.js";
import { type ChallengeOutcome, notChallenged } from "./facts.js";

/** What is left to do before candidates can be challenged. Nothing, where there is no challenger. */
export function nextOnChallenge(run: RunState, today: DailySpending | null): Step[] {
  const { challenger } = run.contract;
  const { written, sorted, isRunning } = run.challenge;
  if (!challenger || sorted || written?.problem) return [];
  // The checks' first run finds the ignored files that tests need. A run that only judges has no baseline before that.
  if (written) return run.baseline || run.attempts[0]?.lanes[0]?.verdict ? [{ kind: "sort_challenge" }] : [];

  const uncalled = {
    type: "challenge_written",
    challenger: challenger.agent,
    report: null,
    duration_seconds: 0,
  } as const;
  const earlier = writtenInEarlierRun(run);
  if (earlier) {
    const { challenger: author, files, dropped, problem } = earlier;
    return [record({ ...uncalled, challenger: author, files, dropped, problem })];
  }
  const problem = isRunning ? null : obstacleToCall(run, today);
  return problem
    ? [record({ ...uncalled, files: [], dropped: [], problem })]
    : [{ kind: "write_challenge", challenger, allowanceUsd: challengeAllowance(run, today) }];
}

/** A rebase keeps the tests too: they follow from the goal, and the new base sorts them again. */
function writtenInEarlierRun(run: RunState): FactOf<"challenge_written"> | undefined {
  const { goal, base } = run.contract;
  return runsUpTo(run).findLast(
    ({ contract, challenge: { written } }) =>
      contract.goal === goal &&
      (contract.base === base || run.carried !== undefined) &&
      (written?.problem === null || written?.report?.outcome === "finished") &&
      !written.report?.wrote_outside,
  )?.challenge.written;
}

function obstacleToCall(run: RunState, today: DailySpending | null): string | null {
  const { checks, advisory, budget } = run.contract;
  if (checks.length === 0) return "there is no check that could run them";
  // Any other run waits for tomorrow.
  const dailyLimit = advisory && today ? dailyLimitReached(budget, today) : null;
  return (taskLimitReached(run) ?? dailyLimit)?.reason ?? null;
}

/** In dollars: its own cap, and no more than a lane gets of what is left. It is 0 once its call is over. */
export function challengeAllowance(run: RunState, today: DailySpending | null): number {
  const { challenger, gearbox, advisory } = run.contract;
  if (!challenger || run.challenge.written) return 0;
  const callers = 1 + (advisory ? 0 : (gearbox?.agents.length ?? 1));
  return Math.min(challenger.cost_usd, (costLeft(run, today) ?? Number.POSITIVE_INFINITY) / callers);
}

/** Whether a candidate has its verdict, and must still meet the challenge. An agent's refuted one goes back at once. */
export function awaitsChallenge(run: RunState, lane: Lane): boolean {
  const { challenger, advisory } = run.contract;
  const status = lane.verification?.status;
  if (!challenger || !status || lane.challenge || !lane.candidate?.changes.length) return false;
  return status !== "TIMED_OUT" && (advisory || status !== "FALSIFIED") && !agentFault(run, lane);
}

/** For a lane that awaits the challenge. Nothing, while that is not ready or is being run on the same tree. */
export function challengeSteps(run: RunState, attempt: Attempt, { lane, candidate }: Lane): Step[] {
  if (!candidate) return [];
  const { written, sorted } = run.challenge;
  const hasSameTree = (other: Lane): boolean => other.candidate?.tree === candidate.tree;
  const known = ({ results, findings, not_checked }: ChallengeOutcome): Step[] => [
    record({ type: "challenge_run", attempt: attempt.number, lane, results, findings, not_checked }),
  ];
  const problem = written?.problem ?? sorted?.problem;
  if (problem) return known(notChallenged(problem));
  if (!sorted) return [];

  const twin = run.attempts
    .flatMap(({ lanes }) => lanes)
    .find((other) => hasSameTree(other) && other.challenge?.results.length);
  if (twin?.challenge) return known(twin.challenge);
  const [first] = attempt.lanes
    .filter((other) => hasSameTree(other) && awaitsChallenge(run, other))
    .sort((a, b) => (a.committedAt ?? 0) - (b.committedAt ?? 0));
  return first?.lane === lane ? [{ kind: "run_challenge", attempt: attempt.number, lane, candidate }] : [];
}
