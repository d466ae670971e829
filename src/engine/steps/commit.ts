import { abridged, refuseIfTooLarge } from "../../core/change-size.js";
import type { FactOf } from "../../core/ledger/events.js";
import { lastReadOf } from "../../core/run/continuation.js";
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
  run: RunState,
  { attempt, lane, tree, parent }: Omit<StepOf<"commit">, "kind">,
  context: StepContext,
  name = `${lane}`,
): Promise<FactOf<"candidate_committed">> {
  const { base, advisory } = run.contract;
  const { repository, store, knownSecretsIn } = context;
  const ref = `${run.runId}/${attempt}-${name}`;
  const [candidateCommit, size] = await Promise.all([
    repository.keep(tree, base, ref),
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
    patch_since_review: await patchSinceReview(run, candidateCommit, ref, context),
  };
}

/** Where the base has moved since, what was read is rebased first, so that other people's work does not show. */
async function patchSinceReview(
  run: RunState,
  head: string,
  ref: string,
  context: StepContext,
): Promise<string | undefined> {
  const { repository, delivery, store, knownSecretsIn } = context;
  const reviewed = lastReadOf(run);
  const read = reviewed?.attempts.at(-1)?.candidate;
  if (!reviewed || !read) return undefined;
  const { base } = run.contract;
  const { tree } = reviewed.contract.base === base ? read : await delivery.rebase(reviewed.contract.base, read, base);
  const commits = [await repository.keep(tree, base, `${ref}-reviewed`), head] as const;
  return store.putBlob((await checkPatch(repository, commits, await repository.diff(...commits), knownSecretsIn)).text);
}
