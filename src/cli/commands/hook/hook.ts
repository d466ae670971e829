import { Argument } from "commander";
import { UsageError } from "../../../core/errors.js";
import { ChallengerOptions } from "../../../core/options.js";
import { printable } from "../../../core/text.js";
import type { HookChange, HookedAgent, StopHookOptions } from "../../../index.js";
import type { Context, RegisterCommand } from "../../context.js";
import { EXIT } from "../../exit-codes.js";
import { addFlags, type CommonFlags, commonFlags, count } from "../../flags.js";
import { agentHooks } from "./agent-hook.js";
import { prePush } from "./pre-push.js";

/** Both are safe to repeat, and keep whatever else the file holds. */
type Hook = Record<"install" | "uninstall", (cbc: Context["cbc"], options: StopHookOptions) => Promise<HookChange>>;

const stopHook = (agent: HookedAgent): Hook => ({
  install: (cbc, options) => cbc.installStopHook(agent, options),
  uninstall: (cbc, options) => cbc.uninstallStopHook(agent, options),
});

const HOOKS = {
  claude: stopHook("claude"),
  codex: stopHook("codex"),
  gemini: stopHook("gemini"),
  cursor: stopHook("cursor"),
  copilot: stopHook("copilot"),
  "pre-push": {
    install: (cbc, options) => cbc.installPrePushHook(options),
    uninstall: (cbc, options) => cbc.uninstallPrePushHook(options),
  },
} satisfies Record<string, Hook>;

const VERBS = [
  { verb: "install", does: "add a hook to this project", done: "is now in", idle: "was already in" },
  { verb: "uninstall", does: "take a hook out again", done: "is gone from", idle: "was not in" },
] as const;

export const hook: RegisterCommand = (program, perform) => {
  const group = program.command("hook").description("have other tools call cbc");
  agentHooks(group, perform);
  prePush(group, perform);
  for (const { verb, does, done, idle } of VERBS) {
    const command = group.command(verb).description(does);
    if (verb === "install")
      addFlags(command, ChallengerOptions).option(
        "--max-seconds <seconds>",
        "how long the checks may take when an agent stops (default: 540)",
        count,
      );
    commonFlags(command.addArgument(new Argument("<name>", "the hook").choices(Object.keys(HOOKS)))).action(
      (name: keyof typeof HOOKS, flags: CommonFlags & ChallengerOptions & { maxSeconds?: number }) =>
        perform(flags, async ({ cbc, terminal }) => {
          if (name === "pre-push" && flags.maxSeconds !== undefined)
            throw new UsageError(
              "--max-seconds is for an agent's hook",
              "For a push, set `timeout_seconds` in cbc.yaml.",
            );
          if (name === "pre-push" && (flags.challenger ?? flags.challengerCommand) !== undefined)
            throw new UsageError("a push has no goal to write tests from", "Give the challenger to an agent's hook.");
          const change = await HOOKS[name][verb](cbc, flags);
          const lines = [`The ${name} hook ${change.changed ? done : idle} ${change.file}.`, ...change.notes];
          terminal.answer({ hook: name, ...change }, () => `${printable(lines.join("\n"))}\n`);
          return EXIT.done;
        }),
    );
  }
};
