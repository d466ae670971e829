import type { RegisterCommand } from "../context.js";
import { exitCodeOf } from "../exit-codes.js";
import { changeFlags, type JudgingFlags, judgingFlags } from "../flags.js";

export const verify: RegisterCommand = (program, perform) => {
  const command = program.command("verify").description("judge a change that exists");
  judgingFlags(changeFlags(command)).action((flags: JudgingFlags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const result = await cbc.verify({ ...flags, ...terminalOptions });
      terminal.result(result);
      return exitCodeOf(result);
    }),
  );
};
