import { printable } from "../../core/text.js";
import type { DispatchOptions } from "../../index.js";
import { columns } from "../../views/style.js";
import type { RegisterCommand } from "../context.js";
import { EXIT, exitCodeOf } from "../exit-codes.js";
import { type CommonFlags, commonFlags, count, isolationFlag, streamFlag } from "../flags.js";

export const actions: RegisterCommand = (program, perform) => {
  const group = program.command("actions").description("work a team's remediations on GitHub Actions, with no server");

  const dispatch = group
    .command("dispatch")
    .description("start a job for each remediation of this repository that needs one")
    .option("--workflow <file>", "the workflow to dispatch (default: cbc-remediate.yml)")
    .option("--max-jobs <n>", "how many may be under way at a time (default: 3)", count)
    .option("--all", "every task of this repository that is due");
  commonFlags(dispatch).action((flags: CommonFlags & Pick<DispatchOptions, "workflow" | "maxJobs" | "all">) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const tasks = await cbc.dispatch({
        ...flags,
        signal: terminalOptions.signal,
        onNotice: terminalOptions.onNotice,
      });
      const rows = columns(tasks.map(({ task_id, outcome, detail }) => [task_id, outcome, detail ?? ""]));
      const lines = rows.map((row) => `${printable(row.join("  ").trimEnd())}\n`);
      terminal.answer({ tasks }, () => lines.join("") || "Nothing needs a job.\n");
      return EXIT.done;
    }),
  );

  const work = group
    .command("work")
    .description("take one queued task as far as it goes, with this checkout's installed packages")
    .argument("<id>", "a run or task");
  commonFlags(streamFlag(isolationFlag(work))).action((id: string, flags: CommonFlags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const result = await cbc.workTask(id, { ...flags, ...terminalOptions });
      if (result) terminal.result(result);
      else terminal.answer({ worked: false }, () => "That task needs no worker now.\n");
      return result ? exitCodeOf(result) : EXIT.done;
    }),
  );
};
