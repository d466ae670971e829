import { tmpdir } from "node:os";
import type { Exit } from "../../../core/ports/workspace.js";
import { findProgram, type Launch } from "../process.js";
import { runInBubblewrap } from "./bubblewrap.js";
import type { SandboxOptions } from "./mounts.js";
import { trySandbox } from "./trial.js";

export interface Sandbox {
  /** Bubblewrap gives a command its own paths and its own ports. Seatbelt only allows and denies this machine's. */
  name: "bubblewrap" | "Seatbelt";
  program: string;
  hasOverlays: boolean;
}

/** This machine's sandbox, if a trial shows that it confines a command and hides `store`; else why not. */
export async function findSandbox(
  path: string | undefined,
  store: string = tmpdir(),
): Promise<Sandbox | { unavailable: string }> {
  if (process.platform !== "linux" && process.platform !== "darwin")
    return { unavailable: "cbc has a sandbox only on Linux and macOS" };
  const name = process.platform === "linux" ? "bubblewrap" : "Seatbelt";
  const program = findProgram(name === "bubblewrap" ? "bwrap" : "sandbox-exec", path);
  if (!program) return { unavailable: `${name} is not installed` };

  // An older bubblewrap or kernel refuses an overlay before any command starts.
  for (let hasOverlays = name === "bubblewrap"; ; hasOverlays = false) {
    const sandbox: Sandbox = { name, program, hasOverlays };
    const failure = await trySandbox((options, launch) => runSandboxed(sandbox, options, launch), store, hasOverlays);
    if (!failure) return sandbox;
    if (failure.hasRun || !hasOverlays) return { unavailable: `${name} ${failure.reason}` };
  }
}

/** Runs a command that sees the system's programs and the given mounts, and nothing else. */
export async function runSandboxed({ name, program }: Sandbox, options: SandboxOptions, launch: Launch): Promise<Exit> {
  if (name === "bubblewrap") return runInBubblewrap(program, options, launch);
  const { runInSeatbelt } = await import("./seatbelt.js");
  return runInSeatbelt(program, options, launch);
}
