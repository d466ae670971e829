// The part of `next` that takes an attempt's lanes from a prompt to one selected verdict.

import { awaitsChallenge, challengeAllowance, challengeSteps } from "../challenge/next-on-challenge.js";
import { EXISTING_CHANGE_AGENT } from "../forge/permission.js";
import { needsNoAgent } from "./continuation.js";
import { agentFault, verdictFact } from "./decisions.js";
import { costLeft, type DailySpending } from "./limits.js";
import { type Attempt, attemptBefore, type Lane, type RunState } from "./run-state.js";
import { isWinner, selectionAmong } from "./selection.js";
import { record, type Step } from "./step.js";

export function nextInLanes(run: RunState, attempt: Attempt, today: DailySpending | null): Step[] {
  const { contract } = run;
  const { gearbox } = contract;
  const { number } = attempt;
  const agents = needsNoAgent(run, number) ? [EXISTING_CHANGE_AGENT] : (gearbox?.agents ?? [contract.agent]);
  const parent = attemptBefore(run, number)?.candidate?.commit ?? run.carried?.commit ?? contract.base;
  const left = costLeft(run, today);
  const allowanceUsd = left === null ? null : (left - challengeAllowance(run, today)) / agents.length;

  const steps = agents.flatMap((agent, index): Step[] => {
    const lane = attempt.lanes.find((known) => known.lane === index + 1) ?? { lane: index + 1 };
    if (lane.verification) return awaitsChallenge(run, lane) ? challengeSteps(run, attempt, lane) : [];
    if (lane.candidate) return judgeSteps(run, attempt, lane);
    return lane.tree === undefined
      ? [{ kind: "author", attempt: number, lane: lane.lane, agent, parent, allowanceUsd }]
      : [{ kind: "commit", attempt: number, lane: lane.lane, tree: lane.tree, parent }];
  });
  if (!gearbox) return steps;
  const settled = attempt.lanes.filter((lane) => !awaitsChallenge(run, lane));
  const isOpen = steps.length > 0 || settled.length < attempt.lanes.length;
  if (isOpen && !(gearbox.first_verified && settled.some(isWinner))) return steps;
  // Record each finished turn even if another lane has won, so that a violation in it still counts.
  const bookkeepingSteps = steps.filter(({ kind }) => kind === "commit" || kind === "record");
  return bookkeepingSteps.length > 0 ? bookkeepingSteps : [record(selectionAmong(contract, attempt, gearbox.weights))];
}

function judgeSteps(run: RunState, attempt: Attempt, lane: Lane): Step[] {
  const { candidate } = lane;
  if (!candidate) return [];
  const fault = agentFault(run, lane);
  if (fault) return [record(verdictFact(run, attempt.number, lane, { findings: [fault] }))];

  const sameTree = firstLaneWithSameTree(run, attempt, lane);
  if (!sameTree) return [{ kind: "judge", attempt: attempt.number, lane, candidate }];
  if (!sameTree.verdict) return [];
  return [
    record(
      { type: "files_rated", attempt: attempt.number, lane: lane.lane, ratings: sameTree.ratings ?? [] },
      { ...verdictFact(run, attempt.number, lane, sameTree.verdict), same_as_lane: sameTree.lane },
    ),
  ];
}

/** The lane whose checks speak for this one too. One that ran out of time says nothing about the tree. */
function firstLaneWithSameTree(
  run: RunState,
  { lanes }: Attempt,
  { candidate, committedAt = 0 }: Lane,
): Lane | undefined {
  return lanes
    .filter((other) => other.candidate?.tree === candidate?.tree && (other.committedAt ?? 0) < committedAt)
    .filter((other) => other.verification?.status !== "TIMED_OUT" && !agentFault(run, other))
    .sort((a, b) => (a.committedAt ?? 0) - (b.committedAt ?? 0))[0];
}
