import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, count, isolationFlag } from "../flags.js";

export const worker: RegisterCommand = (program, perform) => {
  const command = program
    .command("worker")
    .description("work the queue as a service: for a fleet if `temporal` is set, else by itself")
    .option("--parallel <n>", "how many tasks to work on at a time (default: 1)", count)
    .option("--config <file>", "the operator's config file");
  isolationFlag(command).action((flags: CommonFlags & { parallel?: number }) =>
    perform(flags, async ({ terminalOptions: { signal } }) => {
      const [{ runWorker }, { openLog }] = await Promise.all([
        import("../../fleet/worker.js"),
        import("../../system/log.js"),
      ]);
      await runWorker({ ...flags, signal }, openLog());
      return EXIT.done;
    }),
  );
};
