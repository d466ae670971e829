import { printable } from "../../core/text.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags } from "../flags.js";

export const show: RegisterCommand = (program, perform) => {
  const command = program
    .command("show")
    .description("show where a run stands, with its evidence and its change")
    .argument("<id>", "a run or task, or the start of its id")
    .option("--logs", "print what the agent and the checks printed in the last attempt");
  commonFlags(command).action((id: string, flags: CommonFlags & { logs?: boolean }) =>
    perform(flags, async ({ cbc, terminal }) => {
      if (flags.logs) {
        const logs = await cbc.logs(id, flags);
        terminal.answer({ logs }, (paint) =>
          logs
            .map(({ title, text }) => `${paint("bold", printable(`── ${title}`))}\n${printable(text).trimEnd()}\n`)
            .join("\n"),
        );
      } else {
        const result = await cbc.show(id, flags);
        const { redactedDiff } = await import("../../library/queries/diff.js");
        const patchOf = async (sinceReview: boolean): Promise<string> =>
          flags.json ? "" : (await redactedDiff(result.run_id, { ...flags, sinceReview })).toString();
        const [patch, sinceReview] = [await patchOf(false), result.last_read_run_id ? await patchOf(true) : ""];
        const { summaryOf } = await import("../../views/summary.js");
        terminal.answer(result, (paint) => summaryOf(result, paint, { patch, sinceReview }));
      }
      return EXIT.done;
    }),
  );
};
