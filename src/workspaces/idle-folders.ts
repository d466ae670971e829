// The folders below the store's `work`, as `gc` sees them. Each can be made again.
import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Heap } from "../core/ledger/sweep.js";
import { namesInFolder, remove } from "../system/files.js";
import { claim, isClaimed, isClaimFile } from "../system/locks.js";

export interface WorkHeap extends Heap {
  kind: "workspace" | "cache";
}

const SLOT = /^(author|review|check)-/;
const BLOCK_BYTES = 512;

/** Those that nobody is using. A cache is shared, so it is in use while any of its project's workspaces is. */
export function idleHeaps(work: string): WorkHeap[] {
  return namesInFolder(work)
    .filter((project) => project !== "turns")
    .flatMap((project) => {
      const parts = namesInFolder(join(work, project)).map((name) => ({ name, path: join(work, project, name) }));
      const isBusy = parts.some(({ name, path }) => SLOT.test(name) && isClaimed(path));
      return parts
        .filter(({ name, path }) => (SLOT.test(name) ? !isClaimed(path) : !isBusy))
        .map(({ name, path }): WorkHeap => ({ kind: SLOT.test(name) ? "workspace" : "cache", ...measure(path) }))
        .filter(({ bytes }) => bytes > 0);
    });
}

/** By the blocks that its files take, following no link. An empty folder counts as nothing. */
export function measure(path: string): Heap {
  const heap = { path, bytes: 0, lastUsedMs: 0 };
  for (const pending = [path]; pending.length > 0; ) {
    const next = pending.pop() ?? path;
    try {
      const stats = lstatSync(next);
      heap.lastUsedMs = Math.max(heap.lastUsedMs, stats.mtimeMs);
      if (stats.isDirectory()) for (const name of readdirSync(next)) pending.push(join(next, name));
      else heap.bytes += stats.blocks * BLOCK_BYTES;
    } catch {
      // It has just gone, or a check has locked it; removing it will cope.
    }
  }
  return heap;
}

/** False if somebody has begun to use it. */
export function removeHeap({ kind, path }: WorkHeap): boolean {
  if (kind === "cache") {
    remove(path);
    return true;
  }
  const slot = claim(path);
  for (const name of slot ? namesInFolder(path) : []) if (!isClaimFile(name)) remove(join(path, name));
  slot?.release();
  return slot !== null;
}
