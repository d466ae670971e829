import { listed, printable } from "../../core/text.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags } from "../flags.js";

export const apply: RegisterCommand = (program, perform) => {
  const command = program
    .command("apply")
    .description("write a run's change into your files")
    .argument("<id>", "a run or task")
    .option("--branch", "make a branch of the delivered commit, and leave your files alone")
    .option("--repository <dir>", "where (default: the task's folder, or else the current one)")
    .option("--force", "even if it is neither VERIFIED nor approved");
  commonFlags(command).action(
    (id: string, flags: CommonFlags & { force?: boolean; branch?: boolean; repository?: string }) =>
      perform(flags, async ({ cbc, terminal }) => {
        const applied = await cbc.apply(id, flags);
        const lead = applied.status === "applied" ? "Changed" : "That change is already in";
        terminal.answer(applied, () =>
          applied.branch
            ? `The change is on the branch ${printable(applied.branch)}.\n`
            : `${lead} ${printable(listed(applied.changed_files, 10))}.\n`,
        );
        return EXIT.done;
      }),
  );
};
