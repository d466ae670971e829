import type { RunState } from "../../core/run/run-state.js";
import { latestRunOf } from "../queries/history.js";
import { type HeldLease, waitForLease, withLease } from "../runs/lease.js";
import type { OpenProject } from "../session/project.js";
import type { Session } from "../session/session.js";

/** Tasks of one checkout that are to be merged into one branch. `project` runs no code. */
export interface MergeJob {
  session: Session;
  project: OpenProject;
  target: string;
  taskIds: readonly string[];
}

export interface LeasedRun {
  run: RunState;
  hold: HeldLease;
}

/** Does `work` while holding these runs' tasks. It does nothing if one of them has moved on since it was read. */
export async function ifUnchanged(
  session: Session,
  [run, ...rest]: readonly RunState[],
  work: (held: readonly LeasedRun[]) => Promise<unknown>,
  held: readonly LeasedRun[] = [],
): Promise<unknown> {
  if (!run) return work(held);
  return withLease(session.store, await waitForLease(session, run), async (hold) => {
    const isUnchanged = (await latestRunOf(session, run.taskId)).last.seq === run.last.seq;
    return isUnchanged && ifUnchanged(session, rest, work, [...held, { run, hold }]);
  });
}
