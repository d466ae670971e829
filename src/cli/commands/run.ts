import type { Register } from "../context.js";
import { exitCodeOf } from "../exit-codes.js";
import { agentFlags, type JudgingFlags, judgingOptions } from "../flags.js";

export const run: Register = (program, perform) => {
  agentFlags(
    program.command("run").description("have an agent do the task in a file").argument("<task>", "a task file"),
  ).action((task: string, flags: JudgingFlags) =>
    perform(flags, async ({ cbc, terminal, wiring }) => {
      const result = await cbc.run(task, { ...judgingOptions(flags), ...wiring });
      terminal.result(result);
      return exitCodeOf(result);
    }),
  );
};
