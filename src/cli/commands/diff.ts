import { colouredPatch } from "../../views/patch.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags } from "../flags.js";

export const diff: RegisterCommand = (program, perform) => {
  const command = program
    .command("diff")
    .description("print a run's patch")
    .argument("<id>", "a run or task")
    .option("--since-review", "only what a revision or a rebase changed since you read it");
  commonFlags(command).action((id: string, flags: CommonFlags & { sinceReview?: boolean }) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const patch = await cbc.diff(id, { ...flags, onNotice: terminalOptions.onNotice });
      // A pipe gets the exact bytes, so that they apply.
      if (!flags.json && !process.stdout.isTTY) process.stdout.write(patch);
      else terminal.answer({ patch: patch.toString() }, (paint) => colouredPatch(patch.toString(), paint));
      return EXIT.done;
    }),
  );
};
