import type { Register } from "../context.js";
import { exitCodeOf } from "../exit-codes.js";
import { changeFlags, type JudgingFlags, judgingFlags } from "../flags.js";

export const verify: Register = (program, perform) => {
  const command = program.command("verify").description("judge a change that exists");
  judgingFlags(changeFlags(command)).action((flags: JudgingFlags) =>
    perform(flags, async ({ cbc, terminal, wiring }) => {
      const result = await cbc.verify({ ...flags, ...wiring });
      terminal.result(result);
      return exitCodeOf(result);
    }),
  );
};
