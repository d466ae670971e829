import { sum } from "../../core/collections.js";
import { plural, printable } from "../../core/text.js";
import type { Mirrored } from "../../index.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags } from "../flags.js";

export const ledger: RegisterCommand = (program, perform) => {
  const group = program.command("ledger").description("work with the record of every step");

  const verify = group
    .command("verify")
    .description("check the ledger for tampering, and name the first bad place")
    .argument("[file]", "an export, to check in place of the store")
    .option("--key <file>", "the public key that must have signed it, or a team's keys")
    .option("--contains <hash>", "an event that must be there, such as a commit's Cbc-Ledger-Head");
  commonFlags(verify).action((file: string | undefined, flags: CommonFlags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const report = await cbc.verifyLedger({ ...flags, ...terminalOptions, file });
      const { ledgerSummary } = await import("../ledger-summary.js");
      terminal.answer(report, (paint) => ledgerSummary(report, paint));
      return report.intact ? EXIT.done : EXIT.refuted;
    }),
  );

  commonFlags(group.command("export").description("print the signed ledger as JSON Lines")).action(
    (flags: CommonFlags) =>
      perform(flags, async ({ cbc, terminalOptions }) => {
        await cbc.exportLedger(print, { ...flags, ...terminalOptions }).catch((error: NodeJS.ErrnoException) => {
          if (error.code !== "EPIPE") throw error; // A reader such as `head` has had enough.
        });
        return EXIT.done;
      }),
  );

  const mirror = group
    .command("mirror")
    .description("copy this machine's runs to a team's Postgres store")
    .argument("[id]", "a run or task, to copy alone")
    .option("--to <url>", "the store, in place of the `mirror` setting")
    .option("--move", "hand over the tasks that are not over, so that they go on there");
  commonFlags(mirror).action((id: string | undefined, flags: CommonFlags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const mirrored = await cbc.mirror({ ...flags, ...terminalOptions, id });
      terminal.answer(mirrored, () => accountOf(mirrored));
      return EXIT.done;
    }),
  );

  commonFlags(group.command("key").description("print the store's public key")).action((flags: CommonFlags) =>
    perform(flags, async ({ cbc, terminal }) => {
      const key = await cbc.ledgerKey(flags);
      terminal.answer(key, () => key.public_key);
      return EXIT.done;
    }),
  );

  commonFlags(group.command("rekey").description("accept the ledger as it stands, and sign it with a new key")).action(
    (flags: CommonFlags) =>
      perform(flags, async ({ cbc, terminal }) => {
        const key = await cbc.rekeyLedger(flags);
        const { first_break: broken } = await cbc.verifyLedger(flags);
        const rest = broken
          ? printable(`It is still broken at event ${broken.seq}, which no key can fix: ${broken.problem}.\n`)
          : "";
        terminal.answer(
          { ...key, first_break: broken },
          () => `The ledger is now signed by ${key.key_id}. Whoever pinned the old key needs this one.\n${rest}`,
        );
        return broken ? EXIT.refuted : EXIT.done;
      }),
  );
};

/** Waits for the reader, so that a slow one does not make the ledger pile up in memory. */
function print(line: string): Promise<void> {
  return new Promise(
    (resolve, reject) => void process.stdout.write(line, (error) => (error ? reject(error) : resolve())),
  );
}

function accountOf({ to, tasks, moved, not_moved }: Mirrored): string {
  const copied = tasks.filter(({ events }) => events > 0);
  const total = sum(copied.map(({ events }) => events));
  const lines = [
    total > 0
      ? `Copied ${plural(total, "event")} of ${plural(copied.length, "task")} to ${to}.`
      : `Nothing new to copy to ${to}.`,
    ...tasks.flatMap(({ task_id, mirrored_as, left_out }) => [
      ...(mirrored_as === task_id ? [] : [`${task_id} is called ${mirrored_as} there.`]),
      ...(left_out === 0
        ? []
        : [`${task_id} has gone on there, so ${plural(left_out, "later event")} from here stayed out.`]),
    ]),
    ...moved.map((id) => `${id} was handed over, and goes on there.`),
    ...not_moved.map((id) => `${id} was not handed over: a process is at work on it, or it has gone on there.`),
  ];
  return printable(`${lines.join("\n")}\n`);
}
