import { join, resolve } from "node:path";
import { HOOK_DIALECTS, type HookedAgent } from "../../agents/hooks/dialects.js";
import { setHook } from "../../agents/hooks/settings.js";
import { readOperatorConfig } from "../../config/operator-config.js";
import type { ChallengerOptions } from "../../core/options.js";
import { setExcluded } from "../../delivery/exclude.js";
import type { HookChange } from "../../delivery/git-hook.js";
import { openCheckout, requireRepository } from "../../system/git/checkout.js";
import { PACKAGE_ROOT } from "../../system/installation.js";
import { quote } from "../../system/process/shell.js";
import { challengerOf, DEFAULT_HOOK_SECONDS } from "../runs/conversation.js";
import type { HookOptions } from "./git-hook.js";

export interface StopHookOptions extends HookOptions, ChallengerOptions {
  /** How long the checks may take at each stop. */
  maxSeconds?: number;
}

/** An agent whose hook times out just stops, so ours has this long to end the checks and answer first. */
const MARGIN_SECONDS = 60;

/** From now on, this agent cannot stop in this project with a change that is refuted. */
export async function installStopHook(agent: HookedAgent, options: StopHookOptions = {}): Promise<HookChange> {
  const { config, challenger, challengerCommand, env = process.env, maxSeconds = DEFAULT_HOOK_SECONDS } = options;
  // A bad config or challenger is told now, and not at the first stop.
  challengerOf({ config: readOperatorConfig(config, env) }, options);
  const dialect = HOOK_DIALECTS[agent];
  const words = [
    ...[process.execPath, join(PACKAGE_ROOT, "bin/cbc.js"), "hook", agent, "--max-seconds", String(maxSeconds)],
    ...(config === undefined ? [] : ["--config", resolve(config)]),
    ...(challenger === undefined ? [] : ["--challenger", challenger]),
    ...(challengerCommand === undefined ? [] : ["--challenger-command", challengerCommand]),
  ];
  const { file, exclude } = await placeOf(agent, options);
  const entry = dialect.entry(words.map(quote).join(" "), Math.ceil(maxSeconds + MARGIN_SECONDS));
  const changed = setHook(file, dialect, entry);
  const gitNote = (await exclude(true))
    ? "so this clone's .git/info/exclude lists it"
    : "and git tracks it: keep this edit out of your commits";
  return { file, changed, notes: [dialect.note, `It names paths on this machine, ${gitNote}.`] };
}

export async function uninstallStopHook(agent: HookedAgent, options: HookOptions = {}): Promise<HookChange> {
  const { file, exclude } = await placeOf(agent, options);
  const changed = setHook(file, HOOK_DIALECTS[agent], null);
  await exclude(false);
  return { file, changed, notes: [] };
}

/** Unless git ignores the file, it would be part of every change that cbc judges or delivers. */
async function placeOf(
  agent: HookedAgent,
  options: HookOptions,
): Promise<{ file: string; exclude: (isExcluded: boolean) => Promise<boolean> }> {
  const checkout = await openCheckout(options.repository ?? ".");
  const repository = requireRepository(checkout);
  const { file } = HOOK_DIALECTS[agent];
  return { file: join(checkout.root, file), exclude: (isExcluded) => setExcluded(repository, file, isExcluded) };
}
