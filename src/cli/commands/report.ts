import { printable } from "../../core/text.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags, count } from "../flags.js";

export const report: RegisterCommand = (program, perform) => {
  const command = program
    .command("report")
    .description("write the certificate of a run, or of the whole store, as one HTML file")
    .argument("[id]", "a run or task, or the start of its id")
    .option("-o, --output <file>", "where to write it (default: in the store's folder)")
    .option("--limit <n>", "how many of the latest runs the store's certificate covers (default: 1000)", count);
  commonFlags(command).action((id: string | undefined, flags: CommonFlags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const written = await cbc.writeReport(id, { ...flags, ...terminalOptions });
      if (!written.intact) terminal.progress({ text: "The ledger is broken, and the certificate says so." });
      terminal.answer(written, () => printable(`${written.path}\n`));
      return written.intact ? EXIT.done : EXIT.refuted;
    }),
  );
};
