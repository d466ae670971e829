import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { namesInFolder } from "./files.js";
import { killOrphansOf } from "./process/descendants.js";
import { isRunning, OWN_MARK } from "./process/identity.js";

/** A folder of the pool that one user holds at a time. */
export interface Slot {
  folder: string;
  release(): void;
}

const CLAIM = /^claim-(\d+-\d+)-\d+$/;
const MAX_PAUSE_MS = 200;
let claimsMade = 0;

/** Claims the first free slot with this prefix. */
export function lockFreeSlot(pool: string, prefix: string): Slot {
  for (let number = 0; ; number++) {
    const slot = tryLock(join(pool, `${prefix}-${number}`));
    if (slot) return slot;
  }
}

/** Waits until nobody holds a folder, in any process, and holds it for `work`. Once aborted, `work` has no need to wait. */
export async function withLock<T>(folder: string, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  let slot = tryLock(folder);
  while (!slot && !signal?.aborted) {
    await sleep(Math.random() * MAX_PAUSE_MS);
    slot = tryLock(folder);
  }
  try {
    return await work();
  } finally {
    slot?.release();
  }
}

/** A folder whose holder has died is free. */
export function tryLock(folder: string): Slot | null {
  mkdirSync(folder, { recursive: true });
  // Claim first, then look for rivals: two that arrive together both step back, and never both stay.
  const mine = `claim-${OWN_MARK}-${claimsMade++}`;
  writeFileSync(join(folder, mine), "");
  const release = (): void => rmSync(join(folder, mine), { force: true });
  const others = namesInFolder(folder).filter((name) => name !== mine && CLAIM.test(name));

  if (others.map(holderOf).some(isRunning)) {
    release();
    return null;
  }
  for (const stale of others) {
    killOrphansOf(holderOf(stale));
    rmSync(join(folder, stale), { force: true });
  }
  return { folder, release };
}

export function isLockFile(name: string): boolean {
  return CLAIM.test(name);
}

export function isLocked(folder: string): boolean {
  return namesInFolder(folder).filter(isLockFile).map(holderOf).some(isRunning);
}

function holderOf(claimFile: string): string {
  return CLAIM.exec(claimFile)?.[1] ?? "";
}

const lastInLine = new Map<string, Promise<unknown>>();

/** Runs `work` after all that was queued earlier under this key. Unlike `withLock`, it holds within this process only. */
export function inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
  const turn = (lastInLine.get(key) ?? Promise.resolve()).then(work);
  lastInLine.set(
    key,
    Promise.allSettled([turn]).then(() => {}),
  );
  return turn;
}
