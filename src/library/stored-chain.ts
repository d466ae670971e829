import { setImmediate } from "node:timers/promises";
import { firstBreak } from "../core/chain.js";
import { type Chain, misfit } from "../core/chain-audit.js";
import { endsAt, isSignedBy, type Place } from "../core/checkpoint.js";
import type { LedgerEvent } from "../core/events.js";
import type { Store } from "../core/ports/store.js";
import { sha256 } from "../system/files.js";

const PAGE = 250;
/** Below any place that a row could have been given. */
const BEFORE_ALL = -(2 ** 64);

async function* pagesBetween(store: Store, after: number, through: number): AsyncIterable<LedgerEvent[]> {
  for (let cursor: number | undefined = after; cursor !== undefined; await setImmediate()) {
    const page: LedgerEvent[] = (await store.eventsAfter(cursor, PAGE)).filter(({ seq }) => seq <= through);
    yield page;
    cursor = page.length === PAGE ? page.at(-1)?.seq : undefined;
  }
}

export async function* eventsBetween(store: Store, after: number, through: number): AsyncIterable<LedgerEvent> {
  for await (const page of pagesBetween(store, after, through)) yield* page;
}

/** The ledger as it stands now. What is appended while it is read is left out. */
export async function chainInStore(store: Store): Promise<Chain> {
  const { last, ...standing } = await store.notary.standing();
  return {
    ...standing,
    async *read() {
      for await (const page of pagesBetween(store, BEFORE_ALL, last.seq)) {
        const from = Math.max(page[0]?.seq ?? 1, 1);
        const checkpoints = await store.notary.checkpoints(from, page.length);
        yield* page.map((event) => ({ event, checkpoint: checkpoints[event.seq - from] ?? null }));
      }
    },
  };
}

/** Whether one task's events are those that the store's key signed. It reads only the ledger from their first on. */
export async function areSigned(store: Store, events: readonly LedgerEvent[]): Promise<boolean> {
  const [first] = events;
  const { last, head, key } = await store.notary.standing();
  if (!first || !head || !key || !isSignedBy(head, key) || firstBreak(events, "task", sha256)) return false;

  let place: Place = { seq: first.seq - 1, hash: first.prev_hash };
  let found = 0;
  for await (const event of eventsBetween(store, place.seq, last.seq)) {
    if (misfit(event, place, sha256)) return false;
    if (event.task_id === first.task_id && found < events.length && event.hash !== events[found++]?.hash) return false;
    place = event;
  }
  return found === events.length && endsAt(head, place);
}
