import { UsageError } from "../../core/errors.js";
import { plural } from "../../core/text.js";
import type { RunOptions } from "../../index.js";
import { describeQueue } from "../../views/status.js";
import type { Context, RegisterCommand } from "../context.js";
import { EXIT, exitCodeOf } from "../exit-codes.js";
import { agentFlags, count, type JudgingFlags } from "../flags.js";

type Flags = JudgingFlags & Pick<RunOptions, "mode" | "workspaceInPlace"> & { once?: boolean; parallel?: number };

export const run: RegisterCommand = (program, perform) => {
  const command = program
    .command("run")
    .description("have an agent do the task in a file; with none, work the queue")
    .argument("[task]", "a task file")
    .option("--once", "with no task: end when nothing in the queue is ready")
    .option("--parallel <n>", "with no task: how many tasks to work on at a time (default: 1)", count);
  agentFlags(command).action((task: string | undefined, flags: Flags) =>
    perform(flags, async (context) => {
      if (task === undefined) return workQueue(flags, context);
      if (flags.once || flags.parallel)
        throw new UsageError(
          "--once and --parallel are for the queue",
          `Leave them out, or queue it: cbc submit ${task}`,
        );
      const result = await context.cbc.run(task, { ...flags, ...context.terminalOptions });
      context.terminal.result(result);
      return exitCodeOf(result, context.terminalOptions.signal);
    }),
  );
};

async function workQueue(flags: Flags, { cbc, terminal, terminalOptions }: Context): Promise<number> {
  if (flags.base ?? flags.mode ?? flags.workspaceInPlace)
    throw new UsageError(
      "--base, --mode and --workspace-in-place are about one task",
      "Name a task file, or give them to `cbc submit`.",
    );
  const { queueLine, resultLines } = await import("../../views/queue-progress.js");
  const say = (text: string | null): void => {
    if (text !== null) terminal.progress({ text });
  };
  const { queue } = await cbc.status({ config: flags.config, limit: 1 });
  if (!flags.once) say(`${describeQueue(queue)} Waiting for tasks; Ctrl-C puts those at work back in it.`);

  const worked = await cbc.work({
    ...flags,
    ...terminalOptions,
    ...(!flags.stream && { onEvent: (event) => say(queueLine(event, terminal.paintProgress)) }),
    onResult: (result) => say(flags.once ? null : resultLines([result], terminal.paintProgress).join("")),
  });
  const { counts } = await cbc.status({ config: flags.config, limit: 1 });
  const waiting = (counts.queued ?? 0) + (counts.waiting_capacity ?? 0);
  terminal.answer(worked, (paint) =>
    [
      ...resultLines(worked.results, paint),
      ...(worked.queue.state === "open" ? [] : [describeQueue(worked.queue)]),
      waiting > 0 ? `${plural(waiting, "task")} still to do; see \`cbc status\`.\n` : "Nothing is queued.\n",
    ].join("\n"),
  );
  return terminalOptions.signal?.aborted ? EXIT.interrupted : EXIT.done;
}
