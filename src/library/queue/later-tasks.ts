import { fold } from "../../core/run/fold.js";
import { latestIn } from "../queries/task-rows.js";
import { lookAtEarlier } from "../runs/earlier-task.js";
import { claimTask, withLease } from "../runs/lease.js";
import { resumeRun } from "../runs/resume.js";
import type { Session } from "../session/session.js";

/**
 * After a control on a task: those that build on it say what they now wait for, and are delivered if that is all that
 * was left. Whatever needs an agent or the checks is left to a worker.
 */
export async function updateLaterTasks(session: Session, taskId: string): Promise<void> {
  const { store } = session;
  for (const { task_id } of (await latestIn(store, ["queued"])).filter(({ after }) => after === taskId)) {
    const lease = await claimTask(store, task_id);
    if (!lease) continue;
    await withLease(store, lease, async (hold) => {
      const { step } = await lookAtEarlier(store, fold(await store.eventsOf(task_id)));
      if (step?.kind === "wait" || step?.kind === "deliver")
        await resumeRun(session, hold, { unattended: true, since: await store.head() });
    });
    await updateLaterTasks(session, task_id);
  }
}
