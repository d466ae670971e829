import type { Command } from "commander";
import type * as Library from "../index.js";
import type { OutputFlags, Terminal } from "./terminal.js";

export interface Context {
  cbc: typeof Library;
  terminal: Terminal;
  /** Connects a call of the library to the terminal and to Ctrl-C. */
  terminalOptions: Pick<Library.Options, "signal" | "onEvent" | "onNotice">;
}

/** Runs a command's body, which resolves to the exit code. The library is loaded only then, to keep --help quick. */
export type RunCommand = (flags: OutputFlags, body: (context: Context) => Promise<number>) => Promise<void>;

export type RegisterCommand = (program: Command, perform: RunCommand) => void;
