import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Argument } from "commander";
import { HELPERS } from "../../system/installation.js";
import { completionsOf } from "../completions.js";
import type { RegisterCommand } from "../context.js";

export const completion: RegisterCommand = (program) => {
  program
    .command("completion")
    .description("print the script that makes a shell complete cbc's commands and flags")
    .addArgument(new Argument("<shell>", "the shell").choices(["bash", "zsh", "fish"]))
    .action((shell: string) => void process.stdout.write(readFileSync(join(HELPERS, `completions/cbc.${shell}`))));

  // The completion scripts call this at each key press, so they are never out of date.
  program
    .command("complete-words", { hidden: true })
    .argument("[words...]")
    .action((words: string[]) => {
      const lines = completionsOf(program, words).map(({ word, description }) => `${word}\t${description}\n`);
      process.stdout.write(lines.join(""));
    });
};
