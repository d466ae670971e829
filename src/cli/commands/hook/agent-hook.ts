import { HOOKED_AGENTS } from "../../../agents/hooks/dialects.js";
import { ChallengerOptions } from "../../../core/options.js";
import type { RegisterCommand } from "../../context.js";
import { EXIT } from "../../exit-codes.js";
import { addFlags, type CommonFlags, commonFlags, count } from "../../flags.js";

/** What an agent calls, once `hook install` has told it to. */
export const agentHooks: RegisterCommand = (group, perform) => {
  for (const agent of HOOKED_AGENTS) {
    const command = group
      .command(agent, { hidden: true })
      .option("--max-seconds <seconds>", "how long the checks may take", count);
    commonFlags(addFlags(command, ChallengerOptions)).action((flags: CommonFlags) =>
      perform(flags, async ({ terminalOptions: { signal } }) => {
        const { text } = await import("node:stream/consumers");
        const [{ answerHook }, input] = await Promise.all([
          import("../../../editor/hook/answer.js"),
          text(process.stdin),
        ]);
        process.stdout.write(await answerHook(agent, input, { ...flags, signal }));
        return EXIT.done;
      }),
    );
  }
};
