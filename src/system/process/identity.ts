// Which process is which, so that another can tell whether it still lives.
import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { isAlive, statusOf } from "./descendants.js";

const HAS_PROC = existsSync("/proc/self/stat");

/** A process id is used again, above all after a reboot or in a container. With its start time it is not. */
function markOf(pid: number): string | null {
  if (!HAS_PROC) return isAlive(pid) ? `${pid}-0` : null;
  try {
    const { isZombie, startedAt } = statusOf(pid);
    return isZombie ? null : `${pid}-${startedAt}`;
  } catch {
    return null;
  }
}

/** Every process that we start inherits it. */
export const OWN_MARK: string = markOf(process.pid) ?? `${process.pid}-0`;

export function isRunning(mark: string): boolean {
  return mark === OWN_MARK || markOf(Number.parseInt(mark, 10)) === mark;
}

/** Where process ids mean what they mean to us. */
function place(): string {
  return `${hostname()}${existsSync("/proc/self/ns/pid") ? ` ${readlinkSync("/proc/self/ns/pid")}` : ""}`;
}

const BOOT_ID = "/proc/sys/kernel/random/boot_id";
/** Tells apart two machines of one name, whose first namespaces have the same number too. */
const BOOT = existsSync(BOOT_ID) ? readFileSync(BOOT_ID, "latin1").trim() : "";

/** Names this process among all that share a store. */
export function ownName(): string {
  return `${OWN_MARK}@${place()}#${BOOT}`;
}

/** The mark of a process that is known to have ended; null for one that lives, or that runs elsewhere. */
export function markIfDead(name: string): string | null {
  const mark = name.slice(0, name.indexOf("@"));
  return name === `${mark}@${place()}#${BOOT}` && !isRunning(mark) ? mark : null;
}

/** Whether a process ran, or runs, under this machine's name and another start of a kernel. */
export function isOfOtherBoot(name: string): boolean {
  return name.includes(`@${place()}#`) && !name.endsWith(`#${BOOT}`);
}
