import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isAlive } from "../system/descendants.js";
import { namesInFolder } from "../system/files.js";

/** A folder of the pool that one user holds at a time. */
export interface Slot {
  folder: string;
  release(): void;
}

const CLAIM = /^claim-(\d+)-\d+$/;
let claimsMade = 0;

/** Claims the first free slot with this prefix. A slot whose holder has died is free. */
export function claimSlot(pool: string, prefix: string): Slot {
  for (let number = 0; ; number++) {
    const folder = join(pool, `${prefix}-${number}`);
    mkdirSync(folder, { recursive: true });
    // Claim first, then look for rivals: two that arrive together both step back, and never both stay.
    const mine = `claim-${process.pid}-${claimsMade++}`;
    writeFileSync(join(folder, mine), "");
    const release = (): void => rmSync(join(folder, mine), { force: true });
    const others = namesInFolder(folder).filter((name) => name !== mine && CLAIM.test(name));
    if (others.some((name) => isAlive(Number(CLAIM.exec(name)?.[1])))) {
      release();
      continue;
    }
    for (const stale of others) rmSync(join(folder, stale), { force: true });
    return { folder, release };
  }
}
