import { abridged, refuseIfTooLarge } from "../../core/change-size.js";
import type { RunState } from "../../core/run/run-state.js";
import type { StepOf } from "../../core/run/step.js";
import { checkPatch } from "../../core/secrets/change.js";
import type { StepContext } from "../ports.js";

/** Makes a candidate of whatever the agent left on disk. */
export async function commit(
  { contract: { base, advisory }, runId }: RunState,
  { attempt, lane, tree, parent }: StepOf<"commit">,
  { repository, store, record, knownSecretsIn }: StepContext,
): Promise<void> {
  const [candidateCommit, size] = await Promise.all([
    repository.keep(tree, base, `${runId}/${attempt}-${lane}`),
    repository.sizeOfChange(base, tree),
  ]);
  refuseIfTooLarge(size);
  const diff = await repository.diff(base, candidateCommit);
  const patch = await checkPatch(repository, [base, candidateCommit], diff, knownSecretsIn);
  await record({
    type: "candidate_committed",
    attempt,
    lane,
    candidate: { commit: candidateCommit, tree, parent, changes: diff.changes },
    patch: await store.putBlob(advisory ? abridged(patch.text) : patch.text),
  });
}
