// One reader of the ledger for all clients. Each has only a cursor, so a slow one costs no memory and holds up nobody.

import { EventEmitter, once } from "node:events";
import { publicEvent } from "../core/ledger/attestation.js";
import { events, type LedgerEvent, type Options } from "../index.js";

/** An event, and its text in a stream: made once, however many clients there are. */
export interface Frame {
  event: LedgerEvent;
  bytes: Buffer;
}

const KEPT_FRAMES = 2000;
const PAGE = 200;

export function frameOf(event: LedgerEvent): Frame {
  return { event, bytes: Buffer.from(`id: ${event.seq}\ndata: ${JSON.stringify(publicEvent(event))}\n\n`) };
}

export class Tail {
  private readonly options: Options;
  private readonly news = new EventEmitter().setMaxListeners(0);
  /** Every event above `floor` that has been heard of. */
  private recent: Frame[] = [];
  private floor: number;

  constructor(head: number, options: Options) {
    this.floor = head;
    this.options = options;
  }

  get head(): number {
    return this.recent.at(-1)?.event.seq ?? this.floor;
  }

  add(page: readonly LedgerEvent[]): void {
    const all = [...this.recent, ...page.map(frameOf)];
    this.floor = all.at(-KEPT_FRAMES - 1)?.event.seq ?? this.floor;
    this.recent = all.slice(-KEPT_FRAMES);
    this.news.emit("page");
  }

  /** The next events above the cursor. It waits for one, and gives none if the signal aborts first. */
  async after(cursor: number, signal: AbortSignal): Promise<Frame[]> {
    while (cursor >= this.head && !signal.aborted) await once(this.news, "page", { signal }).catch(() => {});
    if (signal.aborted) return [];
    if (cursor < this.floor) {
      const stored = await events(cursor, { ...this.options, limit: PAGE });
      // None means that the ledger was cut. Without a wait, the caller would ask again at once.
      if (stored.length === 0) await once(this.news, "page", { signal }).catch(() => {});
      return stored.map(frameOf);
    }
    const start = this.recent.findLastIndex(({ event }) => event.seq <= cursor) + 1;
    return this.recent.slice(start, start + PAGE);
  }
}
