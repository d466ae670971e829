import { claimTask } from "../runs/lease.js";
import { type Options, withSession } from "../session/session.js";
import { isDue, workOn } from "./queue.js";

/** Works on one queued task ahead of the others, unless the queue is not open or a worker has it already. */
export function startNow(taskId: string, options: Options): Promise<void> {
  return withSession(options, async (session) => {
    const { store } = session;
    // Taken before the queue's state is read, so that no stop falls between the two.
    const since = await store.head();
    const lease = await claimTask(store, taskId);
    if (!lease) return;
    if (await isDue(store, taskId, false)) await workOn(session, lease, { unattended: true, since }, {});
    else await store.release(lease);
  });
}
