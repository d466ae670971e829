import { refuseIfTooLarge } from "../../core/change-size.js";
import type { RunState } from "../../core/run/run-state.js";
import type { StepOf } from "../../core/run/step.js";
import type { StepContext } from "../ports.js";

/** Makes a candidate of whatever the agent left on disk. */
export async function commit(
  { contract: { base }, runId }: RunState,
  { attempt, lane, tree, parent }: StepOf<"commit">,
  { repository, store, record }: StepContext,
): Promise<void> {
  const [kept, size] = await Promise.all([
    repository.keep(tree, base, `${runId}/${attempt}-${lane}`),
    repository.sizeOfChange(base, tree),
  ]);
  refuseIfTooLarge(size);
  const { changes, patch } = await repository.diff(base, kept);
  await record({
    type: "candidate_committed",
    attempt,
    lane,
    candidate: { commit: kept, tree, parent, changes },
    patch: await store.putBlob(patch.toString()),
  });
}
