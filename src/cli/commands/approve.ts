import { printable } from "../../core/text.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, controlFlags, ifStateFlag } from "../flags.js";

export const approve: RegisterCommand = (program, perform) => {
  const command = program
    .command("approve")
    .description("accept a waiting change and deliver it; an UNPROVEN one needs --reason")
    .argument("<id>", "a run or task; a run that was revised, to go back to its change")
    .option("--tree <id>", "only if the change is still this tree")
    .option("--keep-tests", "first add the challenge tests that it passes, and verify it again");
  controlFlags(ifStateFlag(command)).action((id: string, flags: CommonFlags & { reason?: string }) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const result = await cbc.approve(id, { ...flags, ...terminalOptions });
      const [fate, next] = (await import("../../views/next-steps.js")).afterApproval(result);
      terminal.answer(result, (paint) => `${printable(fate)}\nNext: ${paint("cyan", next)}\n`);
      return result.state === "cancelled" || (terminalOptions.signal?.aborted && result.state !== "completed")
        ? EXIT.interrupted
        : EXIT.done;
    }),
  );
};
