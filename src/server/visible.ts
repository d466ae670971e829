// The ledger is one chain for all repositories, so its events are sifted on their way out.
import { unique } from "../core/collections.js";
import type { LedgerEvent } from "../core/ledger/events.js";
import { NO_TASK } from "../core/queue/queue.js";
import type { Options } from "../index.js";
import { COMPARISONS } from "../library/queries/comparisons.js";
import { latestRow } from "../library/queries/task-rows.js";
import { withSession } from "../library/session/session.js";

/** Gives a test for these events: whether one is of a task in the scope, or of no task. */
export type Visibility = (events: readonly LedgerEvent[]) => Promise<(event: LedgerEvent) => boolean>;

export function visibility(scoped: Options): Visibility {
  const known = new Set([NO_TASK, COMPARISONS]);
  return async (events) => {
    const others = unique(events.flatMap((event) => (isDamaged(event) ? [] : event.task_id))).filter(
      (id) => !known.has(id),
    );
    if (others.length > 0)
      await withSession(scoped, async ({ store }) => {
        for (const id of others) if (await latestRow(store, id)) known.add(id);
      });
    return (event) => isDamaged(event) || known.has(event.task_id);
  };
}

/** A row that no longer reads as an event names no task. It is shown, as the place where the chain breaks. */
function isDamaged({ task_id }: LedgerEvent): boolean {
  return typeof task_id !== "string";
}
