import { notChallenged } from "../../core/challenge/facts.js";
import type { ChallengeRequest } from "../../core/ports/challenge.js";
import { OutageError } from "../../core/ports/workspace.js";
import { secondsLeft } from "../../core/run/limits.js";
import type { RunState } from "../../core/run/run-state.js";
import type { StepOf } from "../../core/run/step.js";
import { withDeadline } from "../deadline.js";
import { recordingObserver } from "../observer.js";
import type { StepContext } from "../ports.js";

/** Runs the challenger's files on the base, which tells its goal tests from its keep tests. */
export async function sortChallenge(run: RunState, context: StepContext): Promise<void> {
  const sorted = await withChallenge(run, { attempt: 0 }, context, (request) => context.challenges.sort(request));
  await context.record({
    type: "challenge_sorted",
    ...(typeof sorted === "string" ? { tests: [], dropped: [], problem: sorted, run_seconds: 0 } : sorted),
  });
}

export async function runChallenge(
  run: RunState,
  { attempt, lane, candidate }: StepOf<"run_challenge">,
  context: StepContext,
): Promise<void> {
  const { sorted } = run.challenge;
  if (!sorted) throw new Error("only a sorted challenge is run");
  const outcome = await withChallenge(run, { attempt, lane }, context, (request) =>
    context.challenges.run(request, sorted, candidate),
  );
  await context.record({
    type: "challenge_run",
    attempt,
    lane,
    ...(typeof outcome === "string" ? notChallenged(outcome) : outcome),
  });
}

/** Gives the problem where the tests could not be run in the time that an attempt, and the task, may take. */
export async function withChallenge<T extends object>(
  run: RunState,
  place: { attempt: number; lane?: number },
  context: StepContext,
  work: (request: ChallengeRequest) => Promise<T | string>,
  seconds = Math.min(run.contract.budget.seconds_per_attempt, secondsLeft(run)),
): Promise<T | string> {
  const { contract, challenge } = run;
  const texts = await Promise.all(
    (challenge.written?.files ?? []).map(async ({ path, blob }) => [path, await context.store.getBlob(blob)] as const),
  );
  const result = await withDeadline(seconds, context.signal, (signal) =>
    work({ contract, files: new Map(texts), observer: recordingObserver(place, context), signal }).catch(
      (error: unknown) => {
        if (error instanceof OutageError) return error.message;
        if (signal.aborted) return "the time for them ran out";
        throw error;
      },
    ),
  );
  context.signal.throwIfAborted();
  return result;
}
