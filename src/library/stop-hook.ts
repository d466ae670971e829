import { join, resolve } from "node:path";
import { HOOK_DIALECTS, type HookedAgent, setHook } from "../agents/hook-settings.js";
import { readOperatorConfig } from "../config/operator-config.js";
import type { HookChange } from "../delivery/git-hook.js";
import { openCheckout, requireRepository } from "../system/checkout.js";
import { PACKAGE_ROOT } from "../system/installation.js";
import { quote } from "../system/shell.js";
import { DEFAULT_HOOK_SECONDS } from "./conversation.js";
import type { HookOptions } from "./git-hook.js";

export interface StopHookOptions extends HookOptions {
  /** How long the checks may take at each stop. */
  maxSeconds?: number;
}

/** An agent whose hook times out just stops, so ours has this long to end the checks and answer first. */
const MARGIN_SECONDS = 60;

/** From now on, this agent cannot stop in this project with a change that is refuted. */
export async function installStopHook(agent: HookedAgent, options: StopHookOptions = {}): Promise<HookChange> {
  const { config, env = process.env, maxSeconds = DEFAULT_HOOK_SECONDS } = options;
  // A bad config is told now, and not at the first stop.
  readOperatorConfig(config, env);
  const { events, timeoutUnitsPerSecond, note } = HOOK_DIALECTS[agent];
  const words = [
    ...[process.execPath, join(PACKAGE_ROOT, "bin/cbc.js"), "hook", agent, "--max-seconds", String(maxSeconds)],
    ...(config === undefined ? [] : ["--config", resolve(config)]),
  ];
  const file = await fileFor(agent, options);
  const changed = setHook(file, Object.values(events), {
    command: words.map(quote).join(" "),
    timeout: Math.ceil(maxSeconds + MARGIN_SECONDS) * timeoutUnitsPerSecond,
  });
  return { file, changed, notes: [note, "It names paths on this machine, so keep it out of your commits."] };
}

export async function uninstallStopHook(agent: HookedAgent, options: HookOptions = {}): Promise<HookChange> {
  const file = await fileFor(agent, options);
  return { file, changed: setHook(file, Object.values(HOOK_DIALECTS[agent].events), null), notes: [] };
}

async function fileFor(agent: HookedAgent, { repository = "." }: HookOptions): Promise<string> {
  const checkout = await openCheckout(repository);
  requireRepository(checkout);
  return join(checkout.root, HOOK_DIALECTS[agent].file);
}
