import type { Carried } from "../../core/run/carried.js";
import type { RunState } from "../../core/run/run-state.js";
import { finalChangeOf } from "../../core/run/without-uncommitted.js";
import { rebased } from "../../delivery/rebase.js";
import { keepCommits } from "../../system/git/keep.js";
import type { OpenProject } from "../session/project.js";

/** The run's change on another commit, for a further run to start with. */
export async function carriedOnto(
  { objectStore, repository, clone }: OpenProject,
  run: RunState,
  onto: string,
): Promise<Carried> {
  const change = finalChangeOf(run);
  if (!change) throw new Error(`run ${run.runId} has no change to rebase`);
  const { tree, conflicts } = await rebased(objectStore, change.base, change.candidate, onto);
  const commit = await repository.keep(tree, onto, `${run.runId}/rebased`);
  if (!clone) await keepCommits(objectStore, [commit]);
  return { commit, conflicts };
}
