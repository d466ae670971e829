// `cbc worker`: works the queue as a service does, through Temporal where that is set and by itself where not.
import { messageOf } from "../core/errors.js";
import { type WorkOptions, work } from "../library/queue/queue.js";
import { withSession } from "../library/session/session.js";
import { requireSharedStore } from "../library/team/temporal.js";
import type { Log } from "../system/log.js";
import { textOfEvent } from "../views/queue-progress.js";
import { serveFleet } from "./member.js";

export type WorkerOptions = Omit<WorkOptions, "once" | "onEvent" | "onNotice" | "onResult" | "onOutage">;

/** Until the signal aborts. It fails only at its start, or on what waiting cannot fix. */
export async function runWorker(own: WorkerOptions, log: Log): Promise<void> {
  const options: WorkOptions = {
    ...own,
    onNotice: (message) => log.warn(message),
    onOutage: (error) => log.error("the store has failed, and will be tried again", { error: messageOf(error) }),
    onEvent(event) {
      const { type, task_id, run_id, seq } = event;
      const text = textOfEvent(event);
      if (text !== null) log.info(text, { event: type, task_id, run_id, seq });
    },
    onResult: ({ task_id, run_id, state }) => log.info("at rest", { task_id, run_id, state }),
  };
  await withSession(options, async (session) => {
    const { temporal, queue } = session.config;
    const parallel = options.parallel ?? queue.parallel;
    if (temporal) requireSharedStore(session);
    // A store that is wrongly set is told now, and not taken for an outage.
    await session.store.head();
    if (temporal) return serveFleet(session, temporal, parallel, log);
    log.info("working the queue directly, since `temporal` is not set", { parallel });
    await work(options);
  });
  log.info("ended");
}
