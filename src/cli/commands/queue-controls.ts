import { UsageError } from "../../core/errors.js";
import { listed, plural, printable } from "../../core/text.js";
import type { QueueReport, TaskControlOptions } from "../../index.js";
import { describeQueue } from "../../views/status.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, controlFlags, ifStateFlag } from "../flags.js";
import { queuedAs } from "./task-controls.js";

type Flags = CommonFlags & Pick<TaskControlOptions, "by" | "reason" | "ifState">;

function refuseIfState({ ifState }: Flags): void {
  if (ifState !== undefined) throw new UsageError("--if-state is about one task", "Name that task, or leave it out.");
}

function describe({ queue, running }: QueueReport): string {
  const atWork = `${plural(running.length, "task")} still at work: ${listed(
    running.map(({ run_id }) => run_id),
    10,
  )}.\n`;
  return `${describeQueue(queue)}\n${running.length > 0 ? atWork : ""}`;
}

export const pause: RegisterCommand = (program, perform) => {
  controlFlags(program.command("pause").description("start no further task; those at work go on")).action(
    (flags: Flags) =>
      perform(flags, async ({ cbc, terminal, terminalOptions }) => {
        const report = await cbc.pause({ ...flags, ...terminalOptions });
        terminal.answer(report, () => describe(report));
        return EXIT.done;
      }),
  );
};

export const stop: RegisterCommand = (program, perform) => {
  const command = program
    .command("stop")
    .description("end running agents and pause the queue; the work resumes later")
    .argument("[id]", "only this run or task");
  controlFlags(ifStateFlag(command)).action((id: string | undefined, flags: Flags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      if (id === undefined) {
        refuseIfState(flags);
        const report = await cbc.stop({ ...flags, ...terminalOptions });
        terminal.answer(report, () => describe(report));
        return report.running.length > 0 ? EXIT.timedOut : EXIT.done;
      }
      const { stateOf } = await import("../../views/next-steps.js");
      const result = await cbc.stopTask(id, { ...flags, ...terminalOptions });
      terminal.answer(result, () => `${printable(`${result.task_id} is ${stateOf(result)}`)}.\n`);
      return EXIT.done;
    }),
  );
};

export const resume: RegisterCommand = (program, perform) => {
  const command = program
    .command("resume")
    .description("open the queue again")
    .argument("[id]", "instead, put this stopped or waiting task back in it");
  controlFlags(ifStateFlag(command)).action((id: string | undefined, flags: Flags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      if (id === undefined) {
        refuseIfState(flags);
        const report = await cbc.resume({ ...flags, ...terminalOptions });
        terminal.answer(report, () => describe(report));
      } else {
        const result = await cbc.resumeTask(id, { ...flags, ...terminalOptions });
        terminal.answer(result, (paint) => queuedAs(result, paint));
      }
      return EXIT.done;
    }),
  );
};
