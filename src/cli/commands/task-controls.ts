import type { Command } from "commander";
import { printable } from "../../core/text.js";
import type { ReleaseOptions, RunResult } from "../../index.js";
import type { Paint } from "../../views/style.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { byFlag, type CommonFlags, controlFlags, ifStateFlag, limitFlags } from "../flags.js";
import { forEachId } from "../several-ids.js";

type Flags = CommonFlags & Omit<ReleaseOptions, "config" | "isolation">;

function control(program: Command, name: string, description: string, withFlags = controlFlags): Command {
  return withFlags(ifStateFlag(program.command(name).description(description).argument("<id>", "a run or task")));
}

export function queuedAs({ task_id, run_id }: RunResult, paint: Paint): string {
  return `Queued ${printable(task_id)} as run ${run_id}.\nNext: ${paint("cyan", "cbc run")}\n`;
}

export const revise: RegisterCommand = (program, perform) => {
  limitFlags(control(program, "revise", "ask for changes: the agent goes on from the waiting change", byFlag))
    .argument("<text>", "what should be different")
    .action((id: string, text: string, flags: Flags) =>
      perform(flags, async ({ cbc, terminal, terminalOptions }) => {
        const result = await cbc.revise(id, text, { ...flags, ...terminalOptions });
        terminal.answer(
          result,
          (paint) =>
            `The agent will go on from the change of run ${result.revision?.of_run_id}.\n${queuedAs(result, paint)}`,
        );
        return EXIT.done;
      }),
    );
};

export const reject: RegisterCommand = (program, perform) => {
  const command = program
    .command("reject")
    .description("end a task that waits, and deliver nothing")
    .argument("<id...>", "runs or tasks");
  controlFlags(ifStateFlag(command)).action((ids: string[], flags: Flags) =>
    perform(flags, (context) =>
      forEachId(ids, flags, context, {
        act: (id) => context.cbc.reject(id, { ...flags, ...context.terminalOptions }),
        describe: ({ task_id }) => `Rejected ${task_id}.`,
      }),
    ),
  );
};

export const release: RegisterCommand = (program, perform) => {
  limitFlags(control(program, "release", "queue a new run of a quarantined, held or failed task")).action(
    (id: string, flags: Flags) =>
      perform(flags, async ({ cbc, terminal, terminalOptions }) => {
        const result = await cbc.release(id, { ...flags, ...terminalOptions });
        terminal.answer(result, (paint) => queuedAs(result, paint));
        return EXIT.done;
      }),
  );
};

export const goal: RegisterCommand = (program, perform) => {
  limitFlags(control(program, "goal", "start a task afresh with another goal, without its change so far"))
    .argument("<text>", "what should change")
    .action((id: string, text: string, flags: Flags) =>
      perform(flags, async ({ cbc, terminal, terminalOptions }) => {
        const result = await cbc.goal(id, text, { ...flags, ...terminalOptions });
        terminal.answer(result, (paint) => `It starts afresh, without the earlier change.\n${queuedAs(result, paint)}`);
        return EXIT.done;
      }),
    );
};

export const rollback: RegisterCommand = (program, perform) => {
  control(program, "rollback", "end a task, and discard its workspace and its unmerged branch").action(
    (id: string, flags: Flags) =>
      perform(flags, async ({ cbc, terminal, terminalOptions }) => {
        const result = await cbc.rollback(id, { ...flags, ...terminalOptions });
        terminal.answer(
          result,
          () =>
            `Rolled back ${printable(result.task_id)}. Its record stays, and \`cbc diff ${result.run_id}\` prints its change.\n`,
        );
        return EXIT.done;
      }),
  );
};
