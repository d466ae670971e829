import { InvalidArgumentError } from "commander";
import { printable } from "../../core/text.js";
import type { CompareOptions } from "../../index.js";
import { describeComparison } from "../../views/comparison.js";
import { VERDICT_STYLE } from "../../views/style.js";
import { describeTrends } from "../../views/trends.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags, count, isolationFlag, positiveNumber, streamFlag } from "../flags.js";

function integer(value: string): number {
  if (/^-?\d{1,9}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("It must be a whole number.");
}

export const compare: RegisterCommand = (program, perform) => {
  const command = program
    .command("compare")
    .description("run a suite's tasks under several strategies, and compare them")
    .argument("<suite>", "a suite file")
    .option("--agents <names>", "compare these agents, in place of the suite's arms", (names) => names.split(/\s*,\s*/))
    .option("--agent <name>", "the agent of the arms that name none")
    .option("--model <name>", "its model")
    .option("--challenger <name>", "add an arm that is like the last, with this challenger")
    .option("--challenger-command <command>", "the same, with any program as the challenger")
    .option("--sample <n>", "draw this many of the tasks", count)
    .option("--seed <n>", "for the draw, the order and the intervals", integer)
    .option("--repetitions <n>", "how often each task runs under each arm", count)
    .option("--max-cost-usd <dollars>", "the most that each run may cost", positiveNumber);
  commonFlags(streamFlag(isolationFlag(command))).action((suite: string, flags: CommonFlags & CompareOptions) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const compared = await cbc.compare(suite, {
        ...flags,
        ...terminalOptions,
        onEvent(event) {
          if (flags.stream) terminalOptions.onEvent?.(event);
          else if (event.type === "task_created") terminal.progress({ text: printable(event.title), pending: true });
        },
        onTrial({ task, arm, verdict, run_id }, done, total) {
          const outcome = terminal.paintProgress(VERDICT_STYLE[verdict], verdict.padEnd(9));
          terminal.progress({
            text: `${`${done}`.padStart(`${total}`.length)}/${total}  ${run_id}  ${outcome}  ${printable(`${task}, ${arm}`)}`,
          });
        },
      });
      terminal.answer(
        compared,
        (paint) => `${describeComparison(compared, paint)}The chart is ${printable(compared.artifacts.chart)}\n`,
      );
      return EXIT.done;
    }),
  );
};

export const trends: RegisterCommand = (program, perform) => {
  const command = program
    .command("trends")
    .description("show how runs and comparisons have gone over time")
    .option("--days <n>", "how far back (default: 30)", count);
  commonFlags(command).action((flags: CommonFlags & { days?: number }) =>
    perform(flags, async ({ cbc, terminal }) => {
      const found = await cbc.trends(flags);
      terminal.answer(found, (paint) => describeTrends(found, paint));
      return EXIT.done;
    }),
  );
};
