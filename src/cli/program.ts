import { Command } from "commander";
import { VERSION } from "../system/installation.js";
import { COMMANDS } from "./commands/registry.js";
import type { RunCommand } from "./context.js";

export function programOf(perform: RunCommand): Command {
  const program = new Command("cbc")
    .description("Has a coding agent work in isolation, and judges changes by evidence.")
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  for (const register of COMMANDS) register(program, perform);
  return program;
}
