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
      const { isOnlyInStore } = await import("../../views/standing.js");
      const [fate, flag] = isOnlyInStore(result)
        ? ["Its commit is in the store", " --branch"]
        : ["No branch was made", ""];
      terminal.answer(result, (paint) =>
        branch
          ? `Approved, and delivered to the branch ${branch}.\nNext: ${paint("cyan", `git merge ${branch}`)}\n`
          : `Approved. ${fate}.\nNext: ${paint("cyan", `cbc apply ${result.run_id}${flag}`)}\n`,
      );
      return result.state === "cancelled" ? EXIT.interrupted : EXIT.done;
    }),
  );
};
