import { dayOf } from "../../core/days.js";
import type { TaskState } from "../../core/ledger/events.js";
import { type Tally, totalOf } from "../../core/ledger/run-row.js";
import type { QueueState } from "../../core/queue/queue.js";
import { queueState } from "../queue/queue.js";
import { type Options, withSession } from "../session/session.js";
import { abandonedTasks } from "./abandoned.js";
import { latestIn } from "./task-rows.js";

/** The figures that an operator's alarms go by. They are the whole store's, whichever process did the work. */
export interface QueueMetrics {
  queue: QueueState["state"];
  tasks: Partial<Record<TaskState, number>>;
  /** Tasks that say they are running, and that no living process has. */
  abandoned: number;
  /** When the task that has waited longest went into the queue. */
  queued_since: string | null;
  head: number;
  /** Over all days. */
  total: Tally;
}

export function queueMetrics(options: Options = {}): Promise<QueueMetrics> {
  return withSession(options, async ({ store }) => {
    const queued = (await latestIn(store, ["queued"])).filter(({ at_origin }) => !at_origin);
    return {
      queue: (await queueState(store)).state,
      tasks: await store.countTasks(),
      abandoned: (await abandonedTasks(store)).length,
      queued_since: queued.map(({ updated_at }) => updated_at).sort()[0] ?? null,
      head: await store.head(),
      total: totalOf([...(await store.tallies(dayOf(0))).values()]),
    };
  });
}
