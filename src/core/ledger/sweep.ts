// What `gc` removes.
import { blobsNamedBy } from "./blob-references.js";
import type { LedgerEvent } from "./events.js";

export interface DiskItem {
  path: string;
  bytes: number;
  lastUsedMs: number;
}

export interface Bounds {
  /** What was last used before this goes. */
  cutoffMs: number;
  maxBytes: number;
}

/** Keeps the most recently used for as long as they fit. */
export function itemsOverBounds<T extends DiskItem>(items: readonly T[], { cutoffMs, maxBytes }: Bounds): T[] {
  let total = 0;
  return items
    .toSorted((a, b) => b.lastUsedMs - a.lastUsedMs)
    .filter(({ bytes, lastUsedMs }) => {
      total += bytes;
      return lastUsedMs < cutoffMs || total > maxBytes;
    });
}

export interface LogUse {
  seq: number;
  atMs: number;
}

/** Follows the ledger, and knows of each blob that is only ever a log when it was last named. */
export class LogIndex {
  readonly logs = new Map<string, LogUse>();
  private readonly kept = new Set<string>();

  /** A task that is not over keeps its logs, for whoever has to decide on it. */
  take(event: LedgerEvent, isOver: boolean): void {
    for (const { id, isLog } of blobsNamedBy(event)) {
      if (!isLog || !isOver) this.kept.add(id);
      if (this.kept.has(id)) this.logs.delete(id);
      else this.logs.set(id, { seq: event.seq, atMs: Date.parse(event.at) });
    }
  }
}
