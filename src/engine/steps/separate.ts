import type { Candidate, FactOf } from "../../core/ledger/events.js";
import type { RunState } from "../../core/run/run-state.js";
import { editsThatWork, filesThatDiffer, newProblemIn, waitForCommit } from "../../core/run/without-uncommitted.js";
import { decideVerdict, type Verification } from "../../core/verdict/verdict.js";
import { withDeadline } from "../deadline.js";
import { recordingObserver } from "../observer.js";
import type { StepContext } from "../ports.js";

/** Puts a change that was made on uncommitted work, or on a commit that is gone, onto a commit of the user's own, and judges it there. */
export async function separate(run: RunState, candidate: Candidate, context: StepContext): Promise<void> {
  let problem = "The repository has no commit.";
  for (const base of await context.delivery.ownCommits(run)) {
    const outcome = await separateOnto(base, run, candidate, context);
    if (typeof outcome !== "string") return context.record(outcome);
    problem = outcome;
  }
  await context.record(waitForCommit(run, problem));
}

/** Gives the problem where the change cannot stand on this base. */
async function separateOnto(
  base: string,
  run: RunState,
  shown: Candidate,
  context: StepContext,
): Promise<FactOf<"change_separated"> | string> {
  const { repository, delivery } = context;
  const { number: attempt = 0, verdict: accepted } = run.attempts.at(-1) ?? {};
  if (!accepted) throw new Error("only a change that has a verdict is delivered");
  const { tree } = await delivery.rebase(run.contract.base, shown, base);
  const commit = await repository.keep(tree, base, `${run.runId}/separated`);
  const candidate = { commit, tree, parent: base, changes: await repository.changes(base, commit) };
  const differing = filesThatDiffer(shown, candidate);
  if (differing.length > 0) return editsThatWork(run, differing);

  // The trees are the same where the user has since committed just that work.
  const verification = tree === shown.tree ? accepted : await judgeOn(base, run, candidate, attempt, context);
  const problem = newProblemIn(verification, accepted);
  return problem ? `Without it: ${problem}` : { type: "change_separated", attempt, base, candidate, verification };
}

async function judgeOn(
  base: string,
  run: RunState,
  candidate: Candidate,
  attempt: number,
  context: StepContext,
): Promise<Verification> {
  const contract = { ...run.contract, base, base_has_uncommitted_work: false };
  const observer = recordingObserver({ attempt }, context);
  const evidence = await withDeadline(contract.budget.seconds_per_attempt, context.signal, (signal) =>
    context.judge.checkCandidate({ contract, observer, signal }, candidate),
  );
  context.signal.throwIfAborted();
  return decideVerdict(evidence, contract.required_checks);
}
