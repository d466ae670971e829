import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, controlFlags, ifStateFlag } from "../flags.js";
import { forEachId } from "../several-ids.js";

export const approve: RegisterCommand = (program, perform) => {
  const command = program
    .command("approve")
    .description("accept a waiting change and deliver it; an UNPROVEN one needs --reason")
    .argument("<id...>", "runs or tasks; a run that was revised, to go back to its change")
    .option("--tree <id>", "only if the change is still this tree")
    .option("--keep-tests", "first add the challenge tests that it passes, and verify it again");
  controlFlags(ifStateFlag(command)).action((ids: string[], flags: CommonFlags & { tree?: string }) =>
    perform(flags, async (context) => {
      const { cbc, terminalOptions } = context;
      const { afterApproval, nextAfterApprovals } = await import("../../views/next-steps.js");
      return forEachId(ids, flags, context, {
        act: (id) => cbc.approve(id, { ...flags, ...terminalOptions }),
        describe: (result) => afterApproval(result)[0],
        next: nextAfterApprovals,
        exitCodeOf: ({ state }) =>
          state === "cancelled" || (terminalOptions.signal?.aborted && state !== "completed")
            ? EXIT.interrupted
            : EXIT.done,
      });
    }),
  );
};
