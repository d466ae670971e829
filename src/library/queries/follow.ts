import { setTimeout as sleep } from "node:timers/promises";
import type { LedgerEvent } from "../../core/ledger/events.js";
import { shareConnection } from "../../store/sqlite/store.js";
import { type Options, withSession } from "../session/session.js";

const PAGE = 500;
const POLL_MS = 100;

/** The `seq` of the ledger's last event, or 0. */
export function ledgerHead(options: Options = {}): Promise<number> {
  return withSession(options, ({ store }) => store.head());
}

/** Hands over every event above `after`, in order and from whichever process, until the signal aborts. */
export function follow(after: number, hear: (events: LedgerEvent[]) => void, options: Options = {}): Promise<void> {
  const { signal } = options;
  return withSession(options, async ({ store, home, isShared }) => {
    // Whoever follows the ledger lives long, and asks much else of it meanwhile.
    const shared = isShared ? null : shareConnection(home);
    try {
      for (let cursor = after; !signal?.aborted; ) {
        const page = await store.eventsAfter(cursor, PAGE);
        if (page.length > 0) hear(page);
        cursor = page.at(-1)?.seq ?? cursor;
        await sleep(page.length === PAGE ? 0 : POLL_MS, null, { signal }).catch(() => {});
      }
    } finally {
      shared?.close();
    }
  });
}
