import { Command } from "commander";
import { VERSION } from "../system/installation.js";
import { COMMANDS } from "./commands/registry.js";
import type { Perform } from "./context.js";
import { reportError } from "./errors.js";
import { EXIT } from "./exit-codes.js";

export async function main(args: readonly string[]): Promise<number> {
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => interrupt.abort());
  // A reader such as `head` may leave early; the run still has to end in order.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  let exitCode: number = EXIT.done;
  const perform: Perform = async (flags, body) => {
    // Compiling a schema pays only after more uses than a command makes of it.
    (await import("zod")).config({ jitless: true });
    const [cbc, { Terminal }] = await Promise.all([import("../index.js"), import("./terminal.js")]);
    const terminal = new Terminal(flags);
    try {
      exitCode = await body({ cbc, terminal, wiring: { signal: interrupt.signal, ...terminal.listeners } });
    } finally {
      terminal.clearPending();
    }
  };

  const program = new Command("cbc")
    .description("Has a coding agent work in isolation, and judges changes by evidence.")
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  for (const register of COMMANDS) register(program, perform);
  try {
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    return interrupt.signal.aborted ? EXIT.interrupted : reportError(error, args.includes("--json"));
  }
}
