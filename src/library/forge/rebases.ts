import type { RunResult } from "../../views/result.js";
import { latestRow } from "../queries/task-rows.js";
import { claim, holding } from "../runs/lease.js";
import { takeUp } from "../runs/resume.js";
import type { Session } from "../session/session.js";

/** For whoever waits at a terminal: a run that ended only because its base had moved goes on at once. */
export async function throughRebases(session: Session, result: RunResult): Promise<RunResult> {
  const { store, options } = session;
  const isDue = async (): Promise<boolean> => {
    const row = await latestRow(store, result.task_id);
    return row?.cause === "rebase" && row.state === "queued" && row.run_id === result.next_run_id;
  };
  if (result.next_run_id === null || options.signal?.aborted || !(await isDue())) return result;
  const manner = { unattended: false, since: await store.head() };
  // A worker may have been quicker.
  const lease = await claim(store, result.task_id);
  const later =
    lease && (await holding(store, lease, async (hold) => (await isDue()) && takeUp(session, hold, manner)));
  return later ? throughRebases(session, later) : result;
}
