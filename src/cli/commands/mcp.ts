import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, isolationFlag } from "../flags.js";

export const mcp: RegisterCommand = (program, perform) => {
  const command = program
    .command("mcp")
    .description("offer verify, scan, propose, submit and show to an agent, over MCP")
    .option("--repository <dir>", "the project (default: the current one)")
    .option("--base <rev>", "what verify compares with (default: its usual base, when the server starts)")
    .option("--config <file>", "the operator's config file");
  isolationFlag(command).action((flags: CommonFlags) =>
    perform(flags, async ({ terminalOptions: { signal } }) => {
      await (await import("../../editor/mcp/server.js")).serveMcp({ ...flags, signal });
      return EXIT.done;
    }),
  );
};
