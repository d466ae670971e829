import type { Store } from "../../core/ports/store.js";
import { heldTasks } from "../runs/lease.js";
import { latestIn } from "./task-rows.js";

/** The ids of all tasks that say they are running, and that no living process has. */
export async function abandonedTasks(store: Store): Promise<string[]> {
  // The leases are read twice, so that a task which starts or ends meanwhile is not taken for one.
  const before = await store.leases();
  const running = await latestIn(store, ["running"]);
  const held = heldTasks([...before, ...(await store.leases())]);
  return running.filter(({ task_id, at_origin }) => !at_origin && !held.has(task_id)).map(({ task_id }) => task_id);
}
