import { Option } from "commander";
import { TASK_STATES } from "../../core/run/task-states.js";
import type { TaskState } from "../../index.js";
import { describeStatus } from "../../views/status.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags, count } from "../flags.js";

export const status: RegisterCommand = (program, perform) => {
  const command = program
    .command("status")
    .description("show what needs you, what is at work, queued or to be merged, and what is over")
    .option("--limit <n>", "only the latest so many tasks", count)
    .option("--repository <dir|url>", "only the tasks of this repository")
    .addOption(new Option("--state <state...>", "only tasks in these states").choices(TASK_STATES));
  commonFlags(command).action((flags: CommonFlags & { limit?: number; repository?: string; state?: TaskState[] }) =>
    perform(flags, async ({ cbc, terminal }) => {
      const found = await cbc.status({ ...flags, states: flags.state });
      terminal.answer(found, (paint) => describeStatus(found, paint));
      return EXIT.done;
    }),
  );
};
