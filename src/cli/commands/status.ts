import { firstLine, inert } from "../../core/text.js";
import { columns } from "../../views/style.js";
import type { Register } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags, count } from "../flags.js";

export const status: Register = (program, perform) => {
  const command = program
    .command("status")
    .description("list the latest tasks")
    .option("--limit <n>", "how many (default: 20)", count);
  commonFlags(command).action((flags: CommonFlags & { limit?: number }) =>
    perform(flags, async ({ cbc, terminal }) => {
      const tasks = await cbc.runs(flags);
      const rows = tasks.map(({ run_id, state, started_at, title }) => [
        run_id,
        state,
        `${started_at.slice(0, 16)}Z`,
        inert(firstLine(title)),
      ]);
      terminal.answer({ tasks }, () =>
        rows.length === 0
          ? "Nothing has run yet.\n"
          : columns(rows)
              .map((row) => `${row.join("  ")}\n`)
              .join(""),
      );
      return EXIT.done;
    }),
  );
};
