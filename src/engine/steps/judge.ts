import { attemptTimedOut, verdictFact } from "../../core/run/decisions.js";
import { secondsLeft } from "../../core/run/limits.js";
import type { RunState } from "../../core/run/run-state.js";
import type { StepOf } from "../../core/run/step.js";
import type { Evidence } from "../../core/verdict/verdict.js";
import { withDeadline } from "../deadline.js";
import { recordingObserver } from "../observer.js";
import type { StepContext } from "../ports.js";

/** Runs the checks on a candidate, in what is left of its attempt's and its task's time. */
export async function judge(
  run: RunState,
  { attempt, lane, candidate }: StepOf<"judge">,
  context: StepContext,
): Promise<void> {
  const { contract } = run;
  const place = { attempt, lane: lane.lane };
  const seconds = Math.min(contract.budget.seconds_per_attempt - (lane.agentSeconds ?? 0), secondsLeft(run));
  const evidence = await withDeadline(seconds, context.signal, async (signal): Promise<Evidence> => {
    try {
      signal.throwIfAborted();
      return await context.judge.checkCandidate(
        { contract, observer: recordingObserver(place, context), signal },
        candidate,
      );
    } catch (error) {
      if (!signal.aborted || context.signal.aborted) throw error;
      return { findings: [attemptTimedOut(run, lane.agentSeconds ?? 0)] };
    }
  });
  context.signal.throwIfAborted();
  const ratings = await context.rate(
    candidate.changes.flatMap(({ old_path }) => old_path ?? []),
    candidate.commit,
  );
  await context.record({ type: "files_rated", ...place, ratings }, verdictFact(run, attempt, lane, evidence));
}
