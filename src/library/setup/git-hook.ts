import { join, resolve } from "node:path";
import { readOperatorConfig } from "../../config/operator-config.js";
import { reachesForge } from "../../core/forge/destination.js";
import { type HookChange, installPrePush, prePushFile, uninstallPrePush } from "../../delivery/git-hook.js";
import { openCheckout, requireRepository } from "../../system/git/checkout.js";
import { PACKAGE_ROOT } from "../../system/installation.js";
import type { Options } from "../session/session.js";

export interface HookOptions extends Options {
  /** Any folder of the repository. The default is the current one. */
  repository?: string;
}

/** From now on, a push to the default branch is verified, and becomes a pull request. */
export async function installPrePushHook(options: HookOptions = {}): Promise<HookChange> {
  const config = options.config === undefined ? [] : ["--config", resolve(options.config)];
  const command = [process.execPath, join(PACKAGE_ROOT, "bin/cbc.js"), "hook", "pre-push", ...config];
  const { delivery } = readOperatorConfig(options.config, options.env ?? process.env);
  const change = installPrePush(await fileFor(options), command);
  const warning =
    "Until your config has `delivery: pull-request` or `auto-merge`, it stops every push to the default branch.";
  return reachesForge(delivery) ? change : { ...change, notes: [...change.notes, warning] };
}

export async function uninstallPrePushHook(options: HookOptions = {}): Promise<HookChange> {
  return uninstallPrePush(await fileFor(options));
}

async function fileFor({ repository = "." }: HookOptions): Promise<string> {
  const checkout = await openCheckout(repository);
  return prePushFile(checkout.root, requireRepository(checkout));
}
