import type { RegisterCommand } from "../context.js";
import { exitCodeOf } from "../exit-codes.js";
import { agentFlags, type JudgingFlags, repeated } from "../flags.js";

export const solve: RegisterCommand = (program, perform) => {
  const command = program
    .command("solve")
    .description("have an agent reach a goal in this repository")
    .argument("<goal>", "what should change, or an issue's number or address")
    .option("--verify <command>", "a command that must pass outright; repeatable", repeated);
  agentFlags(command).action((goal: string, flags: JudgingFlags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const result = await cbc.solve(goal, { ...flags, ...terminalOptions });
      terminal.result(result);
      return exitCodeOf(result, terminalOptions.signal);
    }),
  );
};
