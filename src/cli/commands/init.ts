import { inert, listed } from "../../core/text.js";
import type { Register } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags } from "../flags.js";

export const init: Register = (program, perform) => {
  commonFlags(program.command("init").description("create the store, and write a cbc.yaml for this project")).action(
    (flags: CommonFlags) =>
      perform(flags, async ({ cbc, terminal }) => {
        const made = await cbc.init(flags);
        const found = listed(
          made.checks.map(({ command, cwd }) => (cwd ? `${command} in ${cwd}` : command)),
          10,
        );
        const file = made.written
          ? `Wrote ${made.file}. ${found ? `Its checks: ${found}.` : "No test command was found; add yours there."}`
          : `Kept ${made.file} as it is.`;
        terminal.answer(
          made,
          (paint) =>
            `${inert(`The store is ${made.store}.\n${file}`)}\nNext: ${paint("cyan", "cbc doctor")}, then commit cbc.yaml.\n`,
        );
        return EXIT.done;
      }),
  );
};
