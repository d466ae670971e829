import type { RunResult } from "../../views/result.js";
import { latestRow } from "../queries/task-rows.js";
import { claimTask, withLease } from "../runs/lease.js";
import { resumeRun } from "../runs/resume.js";
import type { Session } from "../session/session.js";

/** For whoever waits at a terminal: a run that ended only because its base had moved goes on at once. */
export async function followRebases(session: Session, result: RunResult): Promise<RunResult> {
  const { store, options } = session;
  const isDue = async (): Promise<boolean> => {
    const row = await latestRow(store, result.task_id);
    return row?.cause === "rebase" && row.state === "queued" && row.run_id === result.next_run_id;
  };
  if (result.next_run_id === null || options.signal?.aborted || !(await isDue())) return result;
  const mode = { unattended: false, since: await store.head() };
  // A worker may have been quicker.
  const lease = await claimTask(store, result.task_id);
  const later =
    lease && (await withLease(store, lease, async (hold) => (await isDue()) && resumeRun(session, hold, mode)));
  return later ? followRebases(session, later) : result;
}
