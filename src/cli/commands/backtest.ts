import { JudgingOptions } from "../../core/options.js";
import { backtestLine, backtestSummary } from "../../views/backtest.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { addFlags, commonFlags, count, isolationFlag, type JudgingFlags } from "../flags.js";

export const backtest: RegisterCommand = (program, perform) => {
  const command = program
    .command("backtest")
    .description("see the verdicts on this repository's recent commits, and on wrong variants of them")
    .option("--last <n>", "how many commits that change code or tests (default: 20)", count)
    .option("--head <rev>", "the newest commit (default: HEAD)")
    .option("--no-variants", "judge the real commits alone, which is several times as quick");
  addFlags(command, JudgingOptions.pick({ checks: true }));
  commonFlags(isolationFlag(command)).action((flags: JudgingFlags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions: { signal } }) => {
      const result = await cbc.backtest({
        ...flags,
        signal,
        onEvent(event) {
          if (event.type === "task_created") terminal.progress({ text: event.title, pending: true });
        },
        onCommit: (commit, done, total) =>
          terminal.progress({
            text: `${String(done).padStart(String(total).length)}/${total}  ${backtestLine(commit, terminal.paintProgress)}`,
          }),
      });
      terminal.answer(result, (paint) => backtestSummary(result, paint));
      return EXIT.done;
    }),
  );
};
