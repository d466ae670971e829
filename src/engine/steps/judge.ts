import type { Candidate } from "../../core/events.js";
import type { Attempt, RunState } from "../../core/fold.js";
import { attemptTimedOut, verdictFact } from "../../core/ruling.js";
import type { Evidence } from "../../core/verdict.js";
import { withDeadline } from "../deadline.js";
import { recordingObserver } from "../observer.js";
import type { StepContext } from "../ports.js";

/** Runs the checks on a candidate, in what is left of its attempt's time. */
export async function judge(
  run: RunState,
  attempt: Attempt,
  candidate: Candidate,
  context: StepContext,
): Promise<void> {
  const { contract } = run;
  const secondsLeft = contract.budget.seconds_per_attempt - (attempt.agentSeconds ?? 0);
  const evidence = await withDeadline(secondsLeft, context.signal, async (signal): Promise<Evidence> => {
    try {
      signal.throwIfAborted();
      return await context.judge.examine(
        { contract, observer: recordingObserver(attempt.number, context), signal },
        candidate,
      );
    } catch (error) {
      if (!signal.aborted || context.signal.aborted) throw error;
      return { findings: [attemptTimedOut(contract)] };
    }
  });
  const ratings = await context.rate(candidate.changes.flatMap(({ old_path }) => old_path ?? []));
  await context.record({ type: "files_rated", attempt: attempt.number, ratings }, verdictFact(run, attempt, evidence));
}
