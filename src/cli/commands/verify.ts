import type { Register } from "../context.js";
import { exitCodeOf } from "../exit-codes.js";
import { type JudgingFlags, judgingFlags, judgingOptions } from "../flags.js";

export const verify: Register = (program, perform) => {
  const command = program
    .command("verify")
    .description("judge a change that exists")
    .option("--base <rev>", "what it is compared with (default: where it left the default branch)")
    .option("--head <rev>", "the change (default: the working tree, with uncommitted and untracked files)")
    .option("--fresh", "run the checks even if they have passed on this tree");
  judgingFlags(command).action((flags: JudgingFlags) =>
    perform(flags, async ({ cbc, terminal, wiring }) => {
      const result = await cbc.verify({ ...judgingOptions(flags), ...wiring });
      terminal.result(result);
      return exitCodeOf(result);
    }),
  );
};
