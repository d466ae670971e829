// The folders below the store's `work`, as `gc` sees them. Each can be made again.
import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { DiskItem } from "../core/ledger/sweep.js";
import { namesInFolder, remove } from "../system/files.js";
import { isLocked, isLockFile, tryLock } from "../system/locks.js";

export interface WorkFolder extends DiskItem {
  kind: "workspace" | "cache";
}

const SLOT = /^(author|review|challenge|check)-/;
const BLOCK_BYTES = 512;

/** Those that nobody is using. A cache is shared, so it is in use while any of its project's workspaces is. */
export function idleFolders(work: string): WorkFolder[] {
  return namesInFolder(work)
    .filter((project) => project !== "turns")
    .flatMap((project) => {
      const parts = namesInFolder(join(work, project)).map((name) => ({ name, path: join(work, project, name) }));
      const isBusy = parts.some(({ name, path }) => SLOT.test(name) && isLocked(path));
      return parts
        .filter(({ name, path }) => (SLOT.test(name) ? !isLocked(path) : !isBusy))
        .map(({ name, path }): WorkFolder => ({ kind: SLOT.test(name) ? "workspace" : "cache", ...measure(path) }))
        .filter(({ bytes }) => bytes > 0);
    });
}

/** By the blocks that its files take, following no link. An empty folder counts as nothing. */
export function measure(path: string): DiskItem {
  const item = { path, bytes: 0, lastUsedMs: 0 };
  for (const pending = [path]; pending.length > 0; ) {
    const next = pending.pop() ?? path;
    try {
      const stats = lstatSync(next);
      item.lastUsedMs = Math.max(item.lastUsedMs, stats.mtimeMs);
      if (stats.isDirectory()) for (const name of readdirSync(next)) pending.push(join(next, name));
      else item.bytes += stats.blocks * BLOCK_BYTES;
    } catch {
      // It has just gone, or a check has locked it; removing it will cope.
    }
  }
  return item;
}

/** False if somebody has begun to use it. */
export function removeIdleFolder({ kind, path }: WorkFolder): boolean {
  if (kind === "cache") {
    remove(path);
    return true;
  }
  const slot = tryLock(path);
  for (const name of slot ? namesInFolder(path) : []) if (!isLockFile(name)) remove(join(path, name));
  slot?.release();
  return slot !== null;
}
