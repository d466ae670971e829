import { unique } from "../core/collections.js";
import type { Contract } from "../core/contract.js";
import { simpleCommands } from "../system/process/shell.js";

const LOOKING_AT_GIT = ["git status", "git diff", "git log", "git show"];

/** What an agent may run, with any further arguments: the contract's checks and build, and git to look at its work. */
export function permittedCommands({ checks, environment }: Contract): string[] {
  const lines = [...checks.map(({ command }) => command), environment.build ?? ""];
  return unique([...lines.flatMap((line) => simpleCommands(line).map(({ text }) => text)), ...LOOKING_AT_GIT]);
}
