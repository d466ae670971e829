import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags, isolationFlag, repeated } from "../flags.js";

interface ScanFlags extends CommonFlags {
  coverage?: string[] | false;
  all?: boolean;
}

export const scan: RegisterCommand = (program, perform) => {
  const command = program
    .command("scan")
    .description("rate every source file GREEN, YELLOW or RED")
    .argument("[folder]", "the folder to map (default: the current one)")
    .option(
      "--coverage <report>",
      "read this coverage report in place of running the tests; repeatable",
      (value, earlier?: string[] | false) => repeated(value, earlier || []),
    )
    .option("--no-coverage", "run no test")
    .option("--all", "list every file, not only the reddest");
  commonFlags(isolationFlag(command)).action((repository: string | undefined, flags: ScanFlags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const onProgress = (text: string): void => terminal.progress({ text, pending: process.stderr.isTTY });
      const map = await cbc.scan({ ...flags, ...terminalOptions, repository, onProgress });
      const { mapTable } = await import("../../views/map.js");
      terminal.answer(map, (paint) => mapTable(map, paint, flags));
      return EXIT.done;
    }),
  );
};
