import { printable } from "../../core/text.js";
import { shortId } from "../../views/style.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type JudgingFlags, repeated, taskFlags } from "../flags.js";

export const submit: RegisterCommand = (program, perform) => {
  const command = program
    .command("submit")
    .description("queue a goal, an issue or a task file, for `cbc run` to work on")
    .argument("[task]", "a task file, or an issue's number or address")
    .option("--goal <text>", "what should change")
    .option("--repository <dir|url>", "a folder, or an address to clone (default: the current folder)")
    .option("--after <id>", "start from that task's verified change, and never be delivered before it")
    .option("--verify <command>", "a command that must pass outright; repeatable", repeated)
    .option("--request-id <id>", "submitted again with this id, the same task is not queued a second time");
  taskFlags(command).action((taskFile: string | undefined, flags: JudgingFlags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const result = await cbc.submit({ ...flags, ...terminalOptions, taskFile });
      const from = result.after
        ? `the change of ${printable(result.after)}`
        : `${shortId(result.base)}${result.base_has_uncommitted_work ? ", which includes your uncommitted work" : ""}`;
      const { queue } = await cbc.status({ config: flags.config, limit: 1 });
      const next = queue.state === "open" ? "cbc run" : "cbc resume && cbc run";
      terminal.answer(
        result,
        (paint) =>
          `Queued ${printable(result.task_id)} as run ${result.run_id}, starting from ${from}.\n${queue.state === "open" ? "" : `The queue is ${queue.state}. `}Next: ${paint("cyan", next)}\n`,
      );
      return EXIT.done;
    }),
  );
};
