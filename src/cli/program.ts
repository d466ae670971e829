import { Command } from "commander";
import { VERSION } from "../system/installation.js";
import { COMMANDS } from "./commands/registry.js";
import type { Perform } from "./context.js";

export function programOf(perform: Perform): Command {
  const program = new Command("cbc")
    .description("Has a coding agent work in isolation, and judges changes by evidence.")
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  for (const register of COMMANDS) register(program, perform);
  return program;
}
