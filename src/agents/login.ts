// Finds an agent's login, and lends a copy of it to a sandbox.
import { closeSync, existsSync, ftruncateSync, mkdirSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UsageError } from "../core/errors.js";
import { isSource } from "../core/file-kind.js";
import { jsonIn } from "../core/json.js";
import { secretsAmong, secretsInEnv } from "../core/secrets/known.js";
import { namesInFolder, readIfPresent, readUntrusted, realPath, writeAtomically } from "../system/files.js";
import type { Login, SecretListener, Variables } from "./program.js";

const SYNC_MS = 100;
const MAX_LOGIN_BYTES = 1024 * 1024;
/** Programs refresh a token this long before it expires. */
const REFRESH_AHEAD_MS = 5 * 60 * 1000;
const MAX_REFRESH_MS = 20_000;

export function loginFolder(login: Login, variables: Variables): string {
  const moved = variables[login.variable];
  return moved ? join(moved, login.belowVariable) : join(variables.HOME ?? "/", login.belowHome);
}

/** Our variables, with those that the program would take from the user's settings. */
export function variablesFor(login: Login, variables: Variables): Variables {
  return login.withStoredVariables?.(variables, loginFolder(login, variables)) ?? variables;
}

/** Where a login was seen, or null. It is not tested against the provider. */
export function loginSeen(login: Login, variables: Variables): string | null {
  const file = credentialFiles(login, variables).find(existsSync) ?? null;
  const keyIn = (all: Variables): string | undefined => login.keys.find((name) => all[name]);
  try {
    return keyIn(variablesFor(login, variables)) ?? file;
  } catch (error) {
    // Broken settings stop only the agent that they belong to, when it is run.
    if (!(error instanceof UsageError)) throw error;
    return keyIn(variables) ?? file;
  }
}

export function credentialFiles(login: Login, variables: Variables): string[] {
  return login.credentials.map((name) => join(loginFolder(login, variables), name));
}

/** The credentials in these files, and in the JSON files of these folders. */
export function secretsAt(paths: readonly string[]): string[] {
  const jsonFilesIn = (folder: string): string[] =>
    namesInFolder(folder).flatMap((name) => (name.endsWith(".json") ? [join(folder, name)] : []));
  const files = paths.flatMap((path) => [path, ...jsonFilesIn(path)]).filter((file) => !isSource(file));
  return files.flatMap((file) => secretsInLogin(readUntrusted(realPath(file), MAX_LOGIN_BYTES)));
}

/** From JSON or assignments, by their names; or a token that is the whole file. */
function secretsInLogin(text: string): string[] {
  const fields = [...text.matchAll(/"([\w-]+)"\s*:\s*("(?:\\.|[^"\\])*")/g)];
  return [
    ...fields.flatMap(([, name = "", value = ""]) => secretsAmong({ [name]: String(jsonIn(value)) })),
    ...secretsInEnv(text),
    ...(/^[\w.-]{32,}$/.exec(text.trim()) ?? []),
  ];
}

export function readSettings<T>(file: string, parse: (text: string) => T): T {
  try {
    return parse(readIfPresent(file) ?? "");
  } catch (error) {
    // A parser's message may quote the file, which may hold a key.
    throw new UsageError(
      `${file} cannot be read: ${messageOf(error).split(/["\n]/)[0]}`,
      "Fix that file; the agent's own program needs it too.",
    );
  }
}

export interface LoginCopy {
  env: Record<string, string>;
  /** Call it once the program has ended. */
  close(): void;
}

/** By login folder: settles once the program that is about to refresh that login has done so. */
const refreshes = new Map<string, Promise<void>>();

/**
 * Copies the login alone into `scratch`, so that a sandbox sees none of the user's history, memory or other settings.
 * A refresh token works once. So each copy is kept equal to the original, and only one program starts on an expired login.
 */
export async function copyLogin(
  login: Login,
  variables: Variables,
  scratch: string,
  onSecrets: SecretListener,
): Promise<LoginCopy> {
  const theirs = loginFolder(login, variables);
  const root = join(scratch, "login");
  const ours = join(root, login.belowVariable);
  mkdirSync(ours, { recursive: true, mode: 0o700 });
  const { settings } = login;
  for (const name of namesInFolder(theirs)) {
    if (!settings?.files.test(name)) continue;
    const essentials = readSettings(join(theirs, name), settings.essentials);
    // A provider's settings may hold its key.
    onSecrets(secretsInLogin(essentials));
    writeAtomically(join(ours, name), essentials, 0o600);
  }

  while (refreshes.has(theirs)) await refreshes.get(theirs);
  const isExpired = (): boolean =>
    credentialFiles(login, variables).some(
      (file) => (login.expiresAtMs?.(jsonIn(readIfPresent(file) ?? "")) ?? Infinity) < Date.now() + REFRESH_AHEAD_MS,
    );
  const release = isExpired() ? holdOthersBack(theirs) : null;
  const copies = login.credentials.flatMap((name) => syncedCopy(join(theirs, name), join(ours, name), onSecrets) ?? []);
  const timer = setInterval(() => {
    for (const copy of copies) copy.sync();
    if (release && !isExpired()) release();
  }, SYNC_MS);
  return {
    env: { [login.variable]: root },
    close() {
      clearInterval(timer);
      for (const copy of copies) copy.close();
      release?.();
    },
  };
}

function holdOthersBack(folder: string): () => void {
  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = (): void => {
      clearTimeout(timer);
      if (refreshes.get(folder) === released) refreshes.delete(folder);
      resolve();
    };
  });
  const timer = setTimeout(release, MAX_REFRESH_MS);
  refreshes.set(folder, released);
  return release;
}

function syncedCopy(
  original: string,
  copy: string,
  onSecrets: SecretListener,
): Record<"sync" | "close", () => void> | null {
  const first = readIfPresent(original);
  if (first === null) return null;
  // The agent could put a link at this path, so we write only through the descriptor.
  const descriptor = openSync(copy, "w", 0o600);
  writeSync(descriptor, first);
  let [lastOriginal, lastCopy] = [first, first];

  function sync(): void {
    try {
      const theirs = readIfPresent(original) ?? "";
      const ours = realPath(copy) === copy ? readUntrusted(copy, MAX_LOGIN_BYTES) : "";
      if (theirs !== lastOriginal) {
        if (!isWhole(theirs, lastOriginal)) return;
        writeSync(descriptor, theirs, 0);
        ftruncateSync(descriptor, Buffer.byteLength(theirs));
        [lastOriginal, lastCopy] = [theirs, ours];
      } else if (ours !== lastCopy && ours !== theirs && isWhole(ours, theirs)) {
        onSecrets(secretsInLogin(ours));
        writeAtomically(realPath(original), ours, 0o600);
        [lastOriginal, lastCopy] = [ours, ours];
      }
    } catch {
      // A file that is being replaced is seen the next time.
    }
  }
  return {
    sync,
    close() {
      sync();
      closeSync(descriptor);
    },
  };
}

/** Whether a rewritten login is complete: JSON with every key that it had, or the same number of encrypted parts. */
function isWhole(after: string, before: string): boolean {
  const [old, now] = [jsonIn(before), jsonIn(after)];
  if (!(old instanceof Object)) return after !== "" && after.split(":").length === before.split(":").length;
  return now instanceof Object && Object.keys(old).every((key) => key in now);
}
