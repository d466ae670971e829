import { setImmediate } from "node:timers/promises";
import { firstBreak } from "../../core/ledger/chain.js";
import { type Chain, headMismatch } from "../../core/ledger/chain-audit.js";
import { endsAt, isSignedBy, type LedgerPosition, signerOf } from "../../core/ledger/checkpoint.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import type { Store } from "../../core/ports/store.js";
import { cachedPublicKeyFrom } from "../../system/crypto/keys.js";
import { sha256 } from "../../system/files.js";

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
  const seen = store.signer.team?.seen(); // First, or it could name a place beyond `last`.
  const { last, ...standing } = await store.signer.standing();
  return {
    ...standing,
    seen,
    async *read() {
      for await (const page of pagesBetween(store, BEFORE_ALL, last.seq)) {
        const from = Math.max(page[0]?.seq ?? 1, 1);
        const checkpoints = await store.signer.checkpoints(from, page.length);
        yield* page.map((event) => ({ event, checkpoint: checkpoints[event.seq - from] ?? null }));
      }
    },
  };
}

/**
 * Shows `hear` each event after `place` in a ledger that one key signs, and resolves to where it ends.
 * Null if they are not the events that were signed.
 */
export async function readSigned(
  store: Store,
  from: LedgerPosition,
  hear: (event: LedgerEvent) => void,
): Promise<LedgerPosition | null> {
  const { last, head, key } = await store.signer.standing();
  if (!head || !key || !isSignedBy(head, key)) return null;
  let place = from;
  for await (const event of eventsBetween(store, from.seq, last.seq)) {
    if (headMismatch(event, place, sha256)) return null;
    hear(event);
    place = { seq: event.seq, hash: event.hash };
  }
  return endsAt(head, place) ? place : null;
}

/** The id of the key that signed each of one task's events. Null unless all are as they were signed. */
export async function signersOf(store: Store, events: readonly LedgerEvent[]): Promise<string[] | null> {
  const [first] = events;
  if (!first || firstBreak(events, "task", sha256)) return null;
  const { team } = store.signer;
  if (team) {
    const checkpoints = await team.checkpointsAt(events.map(({ seq }) => seq));
    const ids = events.map((event, index) => signerOf(event, checkpoints[index] ?? null, cachedPublicKeyFrom)?.id);
    return ids.every((id) => id !== undefined) ? ids : null;
  }

  const unfound = new Set(events.map(({ hash }) => hash));
  const end = await readSigned(store, { seq: first.seq - 1, hash: first.prev_hash }, ({ hash }) =>
    unfound.delete(hash),
  );
  const key = end && unfound.size === 0 ? await store.signer.key() : null;
  return key && events.map(() => key.id);
}
