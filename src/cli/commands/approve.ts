import type { Register } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, controlFlags } from "../flags.js";

export const approve: Register = (program, perform) => {
  const command = program
    .command("approve")
    .description("accept a waiting change and deliver it; an UNPROVEN one needs --reason")
    .argument("<id>", "a run or task")
    .option("--tree <id>", "only if the change is still this tree");
  controlFlags(command).action((id: string, flags: CommonFlags & { reason?: string }) =>
    perform(flags, async ({ cbc, terminal, wiring }) => {
      const result = await cbc.approve(id, { ...flags, ...wiring });
      const branch = result.delivery?.branch;
      terminal.answer(result, (paint) =>
        branch
          ? `Approved, and delivered to the branch ${branch}.\nNext: ${paint("cyan", `git merge ${branch}`)}\n`
          : `Approved. No branch was made.\nNext: ${paint("cyan", `cbc apply ${result.run_id}`)}\n`,
      );
      return result.state === "cancelled" ? EXIT.interrupted : EXIT.done;
    }),
  );
};
