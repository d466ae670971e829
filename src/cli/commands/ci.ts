import { UsageError } from "../../core/errors.js";
import type { RegisterCommand } from "../context.js";
import { changeFlags, type JudgingFlags, judgingFlags } from "../flags.js";
import { conclude, maxRiskFlag, outputFlags, type ReviewFlags } from "../review-output.js";

type Flags = JudgingFlags & ReviewFlags & { head?: string; remediate?: boolean; goal?: string };

export const ci: RegisterCommand = (program, perform) => {
  const command = program
    .command("ci")
    .description("judge a change, and exit 0 only if it may merge without a person")
    .argument("[task]", "a task file, whose candidate is DIR")
    .argument("[dir]", "a changed copy of that task's workspace");
  judgingFlags(outputFlags(maxRiskFlag(changeFlags(command)))).action(
    (task: string | undefined, dir: string | undefined, flags: Flags) =>
      perform(flags, async ({ cbc, terminal, terminalOptions }) => {
        const options = { ...flags, ...terminalOptions };
        if (task === undefined) return conclude(await cbc.ci(options), flags, terminal);
        if (dir === undefined || flags.head !== undefined)
          throw new UsageError(
            "a task's candidate is a folder",
            "Use `cbc ci TASK DIR`, or `cbc ci --head REV` with no task.",
          );
        if (flags.goal !== undefined) throw new UsageError("a task has its own goal", "Leave --goal out.");
        if (flags.remediate)
          throw new UsageError("a folder cannot be remediated", `Leave --remediate out, or use \`cbc run ${task}\`.`);
        return conclude(await cbc.ciWorkspace(task, dir, options), flags, terminal);
      }),
  );
};
