import { ChallengerOptions } from "../../core/options.js";
import type { RegisterCommand } from "../context.js";
import { addFlags, type JudgingFlags, judgingFlags } from "../flags.js";
import { conclude, outputFlags, type ReviewFlags } from "../review-output.js";

export const reviewWorkspace: RegisterCommand = (program, perform) => {
  const command = program
    .command("review-workspace")
    .description("judge a folder as the candidate of a task")
    .argument("<task>", "a task file")
    .argument("<dir>", "a changed copy of its workspace")
    .option("--base <rev>", "what it is compared with (default: the task's workspace as it is)");
  judgingFlags(outputFlags(addFlags(command, ChallengerOptions))).action(
    (task: string, dir: string, flags: JudgingFlags & ReviewFlags) =>
      perform(flags, async ({ cbc, terminal, terminalOptions }) =>
        conclude(await cbc.reviewWorkspace(task, dir, { ...flags, ...terminalOptions }), flags, terminal),
      ),
  );
};
