import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";

export interface ProcessEntry {
  pid: number;
  parent: number;
  environment: string;
}

const MAX_SWEEPS = 10;
/** Among the flags in /proc/PID/stat. */
const KERNEL_THREAD = 0x200000;

/**
 * Kills a process that leads its own group, and everything it started. A daemon leaves both the group and its parent,
 * so it is known by `mark`: a text in the environment that it inherited.
 */
export function killDescendants(
  leader: number | null,
  mark: string,
  list = existsSync("/proc/self/environ") ? fromProc : fromPs,
): void {
  const killed = new Set<number>();
  // A process may fork between the listing and the kill, so sweep until nothing new turns up.
  for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    const targets = markedAndDescendants(list(), mark).filter((pid) => !killed.has(pid));
    if (sweep === 0 && leader !== null) kill(-leader);
    if (targets.length === 0) return;
    for (const pid of targets) {
      kill(pid);
      killed.add(pid);
    }
  }
}

/** Kills what a cbc process that has died left running. */
export function killOrphansOf(ownerMark: string): void {
  killDescendants(null, `CBC_PROCESS=${ownerMark}-`);
}

function markedAndDescendants(processes: readonly ProcessEntry[], mark: string): number[] {
  const members = new Set(processes.filter(({ environment }) => environment.includes(mark)).map(({ pid }) => pid));
  for (const member of members) {
    for (const { pid, parent } of processes) if (parent === member) members.add(pid);
  }
  return [...members];
}

export function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** From /proc. Throws for a process that has ended. */
export function statusOf(pid: number): { isZombie: boolean; parent: number; flags: number; startedAt: string } {
  const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  // The program's name comes before these, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return {
    isZombie: fields[0] === "Z",
    parent: Number(fields[1]),
    flags: Number(fields[6]),
    startedAt: fields[19] ?? "",
  };
}

function fromProc(): ProcessEntry[] {
  return readdirSync("/proc").flatMap((name) => {
    if (!/^\d+$/.test(name)) return [];
    try {
      const { parent, flags } = statusOf(Number(name));
      if (flags & KERNEL_THREAD) return [];
      return [{ pid: Number(name), parent, environment: readFileSync(`/proc/${name}/environ`, "latin1") }];
    } catch {
      return []; // It has ended, or is another user's.
    }
  });
}

export function fromPs(): ProcessEntry[] {
  const withEnvironment = process.platform === "darwin" ? "-axwwE" : "axwwe";
  const table = execFileSync("ps", [withEnvironment, "-o", "pid=,ppid=,command="], {
    encoding: "latin1",
    maxBuffer: 2 ** 28,
  });
  return [...table.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, pid, parent, environment = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    environment,
  }));
}
