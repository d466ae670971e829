import type { LedgerEvent } from "../../index.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, controlFlags, ifStateFlag } from "../flags.js";

/** The gate's decision would mislead, since it is often replaced by a batch's own rule or by an approval that carries over. */
const isShown = ({ type }: LedgerEvent): boolean => type !== "decision_made";

export const merge: RegisterCommand = (program, perform) => {
  const command = program
    .command("merge")
    .description("bring accepted changes into your branch, only ever as a tree that was verified")
    .argument("<id...>", "runs or tasks, in order")
    .option("--into <branch>", "a local branch (default: the one that the task was started on)");
  controlFlags(ifStateFlag(command)).action((ids: string[], flags: CommonFlags & { into?: string }) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const [{ queueLine }, { describeMerge }] = await Promise.all([
        import("../../views/queue-progress.js"),
        import("../../views/merge.js"),
      ]);
      const say = (text: string | null): void => {
        if (text !== null) terminal.progress({ text });
      };
      const report = await cbc.merge(ids, {
        ...flags,
        ...terminalOptions,
        ...(!flags.stream && {
          onEvent: (event) => say(isShown(event) ? queueLine(event, terminal.paintProgress) : null),
        }),
      });
      terminal.answer(report, (paint) => describeMerge(report, paint));
      if (report.tasks.every((task) => task.merge)) return EXIT.done;
      return terminalOptions.signal?.aborted ? EXIT.interrupted : EXIT.held;
    }),
  );
};
