import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, isolationFlag } from "../flags.js";

export const lsp: RegisterCommand = (program, perform) => {
  const command = program
    .command("lsp")
    .description("show verdicts and findings in an editor, as a language server")
    .option("--stdio", "speak on standard input and output, as it always does")
    .option("--config <file>", "the operator's config file");
  isolationFlag(command).action(({ config, isolation }: CommonFlags) =>
    perform({}, async ({ terminalOptions }) => {
      const { serveLsp } = await import("../../editor/lsp/server.js");
      await serveLsp({
        config,
        isolation,
        signal: terminalOptions.signal,
        async startDashboard(repository, signal) {
          const { serve } = await import("../../server/serve.js");
          return (await serve({ config, isolation, signal, port: 0, work: false, repositories: [repository] })).link;
        },
      });
      return EXIT.done;
    }),
  );
};
