import { problemOfKeeping, testsToKeep } from "../../core/challenge/keeping.js";
import { verdictFact } from "../../core/run/decisions.js";
import type { RunState } from "../../core/run/run-state.js";
import type { StepOf } from "../../core/run/step.js";
import type { StepContext } from "../ports.js";
import { candidateFact } from "./commit.js";
import { withChallenge } from "./run-challenge.js";

/** Adds the passing challenge tests to an approved change, and judges it again. If that goes badly, the change stays as it was. */
export async function keepChallenge(
  run: RunState,
  { attempt, lane, candidate }: StepOf<"keep_challenge">,
  context: StepContext,
): Promise<void> {
  const { sorted } = run.challenge;
  const { verdict: accepted } = lane;
  if (!sorted || !accepted) throw new Error("only a change that has met its challenge keeps tests");
  const { repository, challenges, judge, record } = context;
  const place = { attempt, lane: lane.lane };
  const kept = testsToKeep(run);

  const judged = await withChallenge(
    run,
    place,
    context,
    async (request) => {
      const commit = await challenges.add(request, sorted, candidate, kept);
      if (commit === null) return "they do not all pass without the others, and beside the change's own";
      const { tree } = await repository.revision(commit);
      const committed = await candidateFact(run, { ...place, tree, parent: candidate.commit }, context, "kept");
      const evidence = await judge.checkCandidate(request, committed.candidate);
      return { committed, verdict: verdictFact(run, attempt, { ...lane, candidate: committed.candidate }, evidence) };
    },
    run.contract.budget.seconds_per_attempt,
  );
  const problem = typeof judged === "string" ? `${judged}.` : problemOfKeeping(judged.verdict.verification, accepted);
  if (typeof judged !== "string" && problem === null) {
    const { committed, verdict } = judged;
    return record(committed, verdict, { type: "challenge_kept", tree: verdict.tree, tests: kept });
  }
  const reason = `the challenger's tests were not added: ${problem} \`cbc approve ${run.runId}\` delivers the change without them`;
  return record({ type: "run_suspended", state: "waiting_human", reason });
}
