import { Option } from "commander";
import type { RegisterCommand } from "../context.js";
import { EXIT, exitCodeOf } from "../exit-codes.js";
import { type CommonFlags, commonFlags, isolationFlag, protectedFlag, streamFlag } from "../flags.js";

interface ProposeFlags extends CommonFlags {
  delete?: string;
  refactor?: string;
  newCode?: string;
}

export const propose: RegisterCommand = (program, perform) => {
  const command = program
    .command("propose")
    .description("delete or rewrite one function, class or method, if the map and the checks allow it")
    .addOption(new Option("--delete <file::symbol>", "what to delete").conflicts(["refactor", "newCode"]))
    .option("--refactor <file::symbol>", "what to rewrite, keeping its behaviour")
    .option("--new-code <file>", "the text that takes its place");
  commonFlags(streamFlag(isolationFlag(protectedFlag(command)))).action((flags: ProposeFlags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const result = await cbc.propose({ ...flags, ...terminalOptions });
      terminal.result(result);
      const { blockedPathReason } = await import("../../core/verdict/gate.js");
      const { verification, state } = result;
      return blockedPathReason(verification) || (verification.status === "VERIFIED" && state === "waiting_human")
        ? EXIT.held
        : exitCodeOf(result, terminalOptions.signal);
    }),
  );
};
