import { UsageError } from "../../core/errors.js";
import type { Register } from "../context.js";
import { type JudgingFlags, judgingFlags, judgingOptions } from "../flags.js";
import { conclude, maxRiskFlag, outputFlags, type ReviewFlags } from "../review-output.js";

type Flags = JudgingFlags & ReviewFlags & { head?: string };

export const ci: Register = (program, perform) => {
  const command = program
    .command("ci")
    .description("judge a change, and exit 0 only if it may merge without a person")
    .argument("[task]", "a task file, whose candidate is DIR")
    .argument("[dir]", "a changed copy of that task's workspace")
    .option("--base <rev>", "what it is compared with (default: where it left the default branch)")
    .option("--head <rev>", "the change (default: the working tree, with uncommitted and untracked files)")
    .option("--fresh", "run the checks even if they have passed on this tree");
  judgingFlags(outputFlags(maxRiskFlag(command))).action(
    (task: string | undefined, dir: string | undefined, flags: Flags) =>
      perform(flags, async ({ cbc, terminal, wiring }) => {
        const options = { ...judgingOptions(flags), ...wiring };
        if (task === undefined) return conclude(await cbc.ci(options), flags, terminal);
        if (dir === undefined || flags.head !== undefined)
          throw new UsageError(
            "a task's candidate is a folder",
            "Use `cbc ci TASK DIR`, or `cbc ci --head REV` with no task.",
          );
        return conclude(await cbc.ciWorkspace(task, dir, options), flags, terminal);
      }),
  );
};
