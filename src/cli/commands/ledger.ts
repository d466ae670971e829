import { plural } from "../../core/text.js";
import type { Register } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags } from "../flags.js";

export const ledger: Register = (program, perform) => {
  const group = program.command("ledger").description("work with the record of every step");
  commonFlags(group.command("verify").description("check the ledger's hash chain")).action((flags: CommonFlags) =>
    perform(flags, async ({ cbc, terminal }) => {
      const report = await cbc.verifyLedger(flags);
      const broken = report.first_break;
      terminal.answer(report, () =>
        broken
          ? `The chain is broken at event ${broken.seq}: ${broken.problem}.\n`
          : `The chain of ${plural(report.events, "event")} is intact.\n`,
      );
      return broken ? EXIT.refuted : EXIT.done;
    }),
  );
};
