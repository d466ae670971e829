import type { RunCommand } from "./context.js";
import { reportError } from "./errors.js";
import { EXIT } from "./exit-codes.js";
import { programOf } from "./program.js";

export async function main(args: readonly string[]): Promise<number> {
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => interrupt.abort());
  // A reader such as `head` may exit early; the run still has to end in order.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  let exitCode: number = EXIT.done;
  const perform: RunCommand = async (flags, body) => {
    const [cbc, { Terminal }] = await Promise.all([import("../index.js"), import("./terminal.js")]);
    const terminal = new Terminal(flags);
    try {
      exitCode = await body({ cbc, terminal, terminalOptions: { signal: interrupt.signal, ...terminal.listeners } });
    } finally {
      terminal.clearPending();
    }
  };

  try {
    await programOf(perform).parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    return interrupt.signal.aborted ? EXIT.interrupted : reportError(error, args.includes("--json"));
  }
}
