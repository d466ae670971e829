import { printable } from "../../core/text.js";
import { columns } from "../../views/style.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags } from "../flags.js";

function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

export const gc: RegisterCommand = (program, perform) => {
  const command = program
    .command("gc")
    .description("bound the disk that workspaces, caches, git objects and logs take, and remove merged branches")
    .option("--dry-run", "say what would go, and remove nothing")
    .option("--all", "remove every workspace, cache and git object that is not in use");
  commonFlags(command).action((flags: CommonFlags & { dryRun?: boolean; all?: boolean }) =>
    perform(flags, async ({ cbc, terminal }) => {
      const swept = await cbc.gc(flags);
      const rows = columns(swept.removed.map(({ kind, bytes, path }) => [kind, megabytes(bytes), printable(path)]));
      const total = `${swept.dry_run ? "Would free" : "Freed"} ${megabytes(swept.freed_bytes)}; ${megabytes(swept.kept_bytes)} are within the bounds.`;
      terminal.answer(swept, () => `${[...rows.map((row) => row.join("  ")), total].join("\n")}\n`);
      return EXIT.done;
    }),
  );
};
