import { abridged, refuseIfTooLarge } from "../../core/change-size.js";
import type { FactOf } from "../../core/ledger/events.js";
import type { RunState } from "../../core/run/run-state.js";
import type { StepOf } from "../../core/run/step.js";
import { checkPatch } from "../../core/secrets/change.js";
import type { StepContext } from "../ports.js";

/** Makes a candidate of whatever the agent left on disk. */
export async function commit(run: RunState, step: StepOf<"commit">, context: StepContext): Promise<void> {
  await context.record(await candidateFact(run, step, context));
}

/** `name` tells the commit from the attempt's others. */
export async function candidateFact(
  { contract: { base, advisory }, runId }: RunState,
  { attempt, lane, tree, parent }: Omit<StepOf<"commit">, "kind">,
  { repository, store, knownSecretsIn }: StepContext,
  name = `${lane}`,
): Promise<FactOf<"candidate_committed">> {
  const [candidateCommit, size] = await Promise.all([
    repository.keep(tree, base, `${runId}/${attempt}-${name}`),
    repository.sizeOfChange(base, tree),
  ]);
  refuseIfTooLarge(size);
  const diff = await repository.diff(base, candidateCommit);
  const patch = await checkPatch(repository, [base, candidateCommit], diff, knownSecretsIn);
  return {
    type: "candidate_committed",
    attempt,
    lane,
    candidate: { commit: candidateCommit, tree, parent, changes: diff.changes },
    patch: await store.putBlob(advisory ? abridged(patch.text) : patch.text),
  };
}
