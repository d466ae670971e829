// Names a process, so that another can tell whether it is still running.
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

/** Process ids can be compared only within one host and namespace. */
function pidNamespace(): string {
  return `${hostname()}${existsSync("/proc/self/ns/pid") ? ` ${readlinkSync("/proc/self/ns/pid")}` : ""}`;
}

const BOOT_ID = "/proc/sys/kernel/random/boot_id";
/** Tells apart two machines of one name, whose first namespaces have the same number too. */
const BOOT = existsSync(BOOT_ID) ? readFileSync(BOOT_ID, "latin1").trim() : "";

/** Names this process among all that share a store. */
export function ownName(): string {
  return `${OWN_MARK}@${pidNamespace()}#${BOOT}`;
}

/** The mark of a process that is known to have ended; null for one that lives, or that runs elsewhere. */
export function markIfDead(name: string): string | null {
  const mark = name.slice(0, name.indexOf("@"));
  return name === `${mark}@${pidNamespace()}#${BOOT}` && !isRunning(mark) ? mark : null;
}

/** Whether a process ran, or runs, under this machine's name and another boot. */
export function isOfOtherBoot(name: string): boolean {
  return name.includes(`@${pidNamespace()}#`) && !name.endsWith(`#${BOOT}`);
}
