// Puts cbc into a repository's pre-push hook, and takes it out again.
import { lstatSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../core/errors.js";
import { isFile, readIfPresent, writeAtomically } from "../system/files.js";
import type { UserRepository } from "../system/git/checkout.js";
import { quote } from "../system/process/shell.js";

export interface HookChange {
  file: string;
  /** False if it was that way already. */
  changed: boolean;
  /** What else a person should know. */
  notes: string[];
}

const MARK = "# Written by `cbc hook install pre-push`; `cbc hook uninstall pre-push` removes it.";
const KEPT = ".before-cbc";
const SHELL = /^#!\s*(\S*\/(?:env +)?(?:ba|da)?sh(?: +-[a-z]+)?) *$/;

export async function prePushFile(root: string, { git, commonDir }: UserRepository): Promise<string> {
  // The last value is the one with which every call of ours turns hooks off.
  const folder = (await git.list("config", "-z", "--type=path", "--get-all", "core.hooksPath")).at(-2);
  if (folder === "/dev/null")
    throw new UsageError("hooks are turned off: core.hooksPath is /dev/null", "Unset that, and try again.");
  return join(folder ? resolve(root, folder) : join(commonDir, "hooks"), "pre-push");
}

/** A hook that is there already moves aside, and goes on running first. */
export function installPrePush(file: string, command: readonly string[]): HookChange {
  const kept = file + KEPT;
  if (isThere(file) && !isOurs(file)) {
    if (isThere(kept))
      throw new UsageError(
        `${file} has been replaced since cbc moved an earlier hook to ${kept}`,
        "Remove the one that you no longer need, and try again.",
      );
    renameSync(file, kept);
  }
  const text = script(command, kept);
  const changed = readIfPresent(file) !== text;
  if (changed) writeAtomically(file, text, 0o755);
  return { file, changed, notes: isThere(kept) ? [`Your own hook is now ${kept}, and still runs first.`] : [] };
}

export function uninstallPrePush(file: string): HookChange {
  const kept = file + KEPT;
  if (!isOurs(file)) return { file, changed: false, notes: [] };
  const restores = isThere(kept);
  if (restores) renameSync(kept, file);
  else rmSync(file);
  return { file, changed: true, notes: restores ? ["Your own hook is back in its place."] : [] };
}

function isThere(file: string): boolean {
  return lstatSync(file, { throwIfNoEntry: false }) !== undefined;
}

function isOurs(file: string): boolean {
  return readIfPresent(file)?.split("\n")[1] === MARK;
}

/** Hook managers such as husky tell by `$0` which hook they are, so a shell script is run under its old name. */
function callOf(kept: string): string {
  const isPlain = isFile(kept) && !lstatSync(kept).isSymbolicLink();
  const shell = isPlain && SHELL.exec(readIfPresent(kept)?.split("\n", 1)[0] ?? "")?.[1];
  return shell ? `${shell} -c '. "$0${KEPT}"' "$0" "$@"` : `"$0${KEPT}" "$@"`;
}

function script(command: readonly string[], kept: string): string {
  return `#!/bin/sh
${MARK}
updates=$(cat)
tell() { [ -z "$updates" ] || printf '%s\\n' "$updates"; }
if [ -x "$0${KEPT}" ]; then tell | ${callOf(kept)} || exit; fi
if [ "$ALLOW_DIRECT_MAIN_PUSH" = 1 ]; then
  echo "cbc: ALLOW_DIRECT_MAIN_PUSH is set, so this push is not verified." >&2
  exit 0
fi
tell | ${command.map(quote).join(" ")} -- "$@"
`;
}
