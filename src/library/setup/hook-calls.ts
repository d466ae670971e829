// The last call of each hook in each checkout, for `cbc doctor`.
import { join } from "node:path";
import { z } from "zod";
import { storeHome } from "../../config/operator-config.js";
import { jsonIn } from "../../core/json.js";
import { readIfPresent, sha256, writeAtomically } from "../../system/files.js";
import { openCheckout } from "../../system/git/checkout.js";
import type { HookOptions } from "./git-hook.js";

const LastCall = z.object({ at: z.iso.datetime(), problem: z.string().nullable() });
export type LastCall = z.infer<typeof LastCall>;

const fileOf = (home: string, root: string, hook: string): string =>
  join(home, "hooks", `${sha256(`${hook} ${root}`)}.json`);

/** Never rejects: the hook's answer matters more, and reports a broken store itself. */
export async function recordHookCall(hook: string, problem: string | null, options: HookOptions): Promise<void> {
  try {
    const { root } = await openCheckout(options.repository ?? ".");
    const call: LastCall = { at: new Date().toISOString(), problem };
    writeAtomically(fileOf(storeHome(options.env ?? process.env), root, hook), JSON.stringify(call), 0o600);
  } catch {
    // `cbc doctor` then shows an earlier call, or none.
  }
}

export function lastHookCall(home: string, root: string, hook: string): LastCall | null {
  return LastCall.safeParse(jsonIn(readIfPresent(fileOf(home, root, hook)) ?? "")).data ?? null;
}
