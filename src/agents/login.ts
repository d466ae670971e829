import { existsSync, lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UsageError } from "../core/errors.js";
import { readIfPresent, realPath, writeAtomically } from "../system/files.js";
import type { Login, Variables } from "./program.js";

export function loginFolder(login: Login, variables: Variables): string {
  const moved = variables[login.variable];
  return moved ? join(moved, login.belowVariable) : join(variables.HOME ?? "/", login.belowHome);
}

/** Where a login was seen, or null. It is not tested against the provider. */
export function loginSeen(login: Login, variables: Variables): string | null {
  const files = login.credentials.map((name) => join(loginFolder(login, variables), name));
  return login.keys.find((name) => variables[name]) ?? files.find(existsSync) ?? null;
}

export interface LoginCopy {
  env: Record<string, string>;
  /** Hands back tokens that were refreshed meanwhile: the old ones may no longer work. */
  giveBack(): void;
}

/** Copies the login alone into `scratch`, so that a sandbox sees none of the user's history, memory or other settings. */
export function copyLogin(login: Login, variables: Variables, scratch: string): LoginCopy {
  const theirs = loginFolder(login, variables);
  const root = join(scratch, "login");
  const ours = join(root, login.belowVariable);
  mkdirSync(ours, { recursive: true, mode: 0o700 });
  if (login.settings)
    writeAtomically(join(ours, login.settings.file), essentialSettings(login.settings, theirs), 0o600);

  const lent = login.credentials.flatMap((name) => {
    const text = readIfPresent(join(theirs, name));
    if (text === null) return [];
    writeAtomically(join(ours, name), text, 0o600);
    return [{ name, text }];
  });
  return {
    env: { [login.variable]: root },
    giveBack() {
      for (const { name, text } of lent) {
        const copy = join(ours, name);
        const isPlainFile = lstatSync(copy, { throwIfNoEntry: false })?.isFile() && realPath(copy) === copy;
        const refreshed = isPlainFile ? readIfPresent(copy) : null;
        const untouched = readIfPresent(join(theirs, name)) === text;
        if (refreshed && refreshed !== text && untouched && keepsEveryKey(text, refreshed)) {
          writeAtomically(realPath(join(theirs, name)), refreshed, 0o600);
        }
      }
    },
  };
}

function essentialSettings(settings: NonNullable<Login["settings"]>, folder: string): string {
  const file = join(folder, settings.file);
  try {
    return settings.essentials(readIfPresent(file) ?? "");
  } catch (error) {
    throw new UsageError(
      `${file} cannot be read: ${messageOf(error)}`,
      "Fix that file; the agent's own program needs it too.",
    );
  }
}

function keepsEveryKey(before: string, after: string): boolean {
  try {
    const kept = Object.keys(JSON.parse(after) as object);
    return Object.keys(JSON.parse(before) as object).every((key) => kept.includes(key));
  } catch {
    return false;
  }
}
