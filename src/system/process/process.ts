import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command, Exit } from "../../core/ports/workspace.js";
import { killDescendants } from "./descendants.js";
import { OWN_MARK } from "./identity.js";
import { BoundedOutput, LineSplitter } from "./output.js";

export interface Launch extends Pick<Command, "argv" | "stdin" | "stdinStream" | "timeoutMs" | "signal" | "onLine"> {
  cwd: string;
  /** The whole environment. */
  env: Readonly<Record<string, string>>;
  /** Sees what the program writes to descriptor 3. */
  onStatus?: (text: string) => void;
  /** It can leave no process behind: it starts none, or has a process namespace that ends with it. */
  isContained?: boolean;
}

/** How long to go on reading pipes that an unkillable process holds open. */
const DRAIN_MS = 2000;
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Runs a program with no shell. However it ends, its descendants are dead when this resolves. */
export async function runProcess({
  argv: [program, ...args],
  cwd,
  env,
  stdin,
  stdinStream,
  timeoutMs,
  signal,
  onLine,
  onStatus,
  isContained,
}: Launch): Promise<Exit> {
  if (signal?.aborted) return { code: null, ending: "stopped", output: "", seconds: 0 };
  const startedMs = performance.now();
  const mark = `${OWN_MARK}-${randomUUID()}`;
  const child = spawn(program, args, {
    cwd,
    env: { ...env, CBC_PROCESS: mark },
    detached: true,
    stdio: onStatus ? ["pipe", "pipe", "pipe", "pipe"] : "pipe",
  });
  const { pid } = child;
  if (pid === undefined) {
    const error = await new Promise<Error>((done) => child.once("error", done));
    return { code: null, ending: "not_started", output: error.message, seconds: 0 };
  }

  const output = new BoundedOutput();
  const lines = onLine && new LineSplitter(onLine);
  child.stdout?.on("data", (chunk: Buffer) => {
    if (!stdinStream) output.add(chunk);
    lines?.add(chunk);
  });
  child.stderr?.on("data", (chunk: Buffer) => output.add(chunk));
  child.stdio[3]?.on("data", (chunk: Buffer) => onStatus?.(chunk.toString()));
  // A program is free to exit without reading its input.
  child.stdin.on("error", () => {});
  if (stdinStream) Readable.from(stdinStream).pipe(child.stdin);
  else child.stdin.end(stdin);

  let stopped = false;
  const stop = (): void => {
    stopped = true;
    killDescendants(pid, mark);
  };
  const timer = setTimeout(stop, Math.min(timeoutMs, MAX_TIMER_MS));
  signal?.addEventListener("abort", stop);
  const closed = new Promise((done) => child.once("close", done));
  const code = await new Promise<number | null>((done) => child.once("exit", done));
  clearTimeout(timer);
  signal?.removeEventListener("abort", stop);

  if (!isContained) killDescendants(pid, mark);
  await Promise.race([closed, sleep(DRAIN_MS, null, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();
  lines?.end();
  const seconds = Math.round(performance.now() - startedMs) / 1000;
  return { code: stopped ? null : code, ending: stopped ? "stopped" : "exited", output: output.text(), seconds };
}

/** The file that a shell would run for this name, or null. */
export function findProgram(name: string, path: string | undefined): string | null {
  const folders = name.includes("/") ? [""] : (path ?? "").split(delimiter).filter((folder) => folder !== "");
  return folders.map((folder) => resolve(folder, name)).find(isExecutable) ?? null;
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
