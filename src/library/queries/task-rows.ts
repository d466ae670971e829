// Tasks, each by the row of its latest run.
import type { TaskState } from "../../core/ledger/events.js";
import type { RunRow } from "../../core/ledger/run-row.js";
import type { Store } from "../../core/ports/store.js";

export async function latestRow(store: Store, taskId: string): Promise<RunRow | undefined> {
  return (await store.findRuns(taskId, 1)).find(({ task_id }) => task_id === taskId);
}

/** All of them, newest first. */
export function latestIn(store: Store, states: readonly TaskState[]): Promise<RunRow[]> {
  return store.listRuns({ latest: true, states, limit: Number.MAX_SAFE_INTEGER });
}
