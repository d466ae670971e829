// Puts cbc among the hooks in an agent's settings file, and takes it out again.
import { rmdirSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { messageOf, UsageError } from "../../core/errors.js";
import { namesInFolder, readIfPresent, realPath, writeAtomically } from "../../system/files.js";
import type { HookDialect } from "./dialects.js";

const Handler = z.looseObject({ command: z.unknown().optional(), bash: z.unknown().optional() });
type Handler = z.infer<typeof Handler>;
/** A handler, or a group of them. */
const Entry = Handler.extend({ hooks: z.array(Handler).optional() });
type Entry = z.infer<typeof Entry>;
/** Gemini CLI keeps switches beside the events. */
const Settings = z.looseObject({ hooks: z.record(z.string(), z.unknown()).optional() });
type Settings = z.infer<typeof Settings>;
const GeminiSwitches = z.object({ enabled: z.boolean().optional(), disabled: z.array(z.string()).optional() });

const OURS = /\bcbc(\.js)?'? hook \w+(?![\w-])/;

/** Makes `ours` our only entry at each event, or with null removes ours. It says whether the file changed. */
export function setHook(file: string, { events, header }: HookDialect, ours: object | null): boolean {
  const text = readIfPresent(file);
  const before = settingsIn(text, file, Object.values(events));
  const hooks = { ...before.hooks };
  for (const event of Object.values(events)) {
    const entries = (hooks[event] ?? []) as Entry[];
    if (entries.some((entry) => isDeepStrictEqual(entry, ours))) continue;
    const wanted = [...entries.flatMap(withoutOurs), ...(ours ? [ours] : [])];
    if (wanted.length > 0) hooks[event] = wanted;
    else if (entries.length > 0) delete hooks[event];
  }
  if (isDeepStrictEqual(hooks, before.hooks ?? {})) return false;

  const after: Settings = { ...header, ...before, hooks };
  if (Object.keys(hooks).length === 0) delete after.hooks;
  save(file, isDeepStrictEqual(after, header) ? {} : after, text);
  return true;
}

/** The command that the file has the agent run when it stops, if it is ours, and the setting there that turns it off. */
export function installedHook(
  file: string,
  { events }: HookDialect,
): { command: string; disabledBy: string | null } | null {
  const text = readIfPresent(file);
  if (!OURS.test(text ?? "")) return null;
  const settings = settingsIn(text, file, Object.values(events));
  const entries = (settings.hooks?.[events.stop] ?? []) as Entry[];
  const ours = entries.flatMap((entry): Handler[] => entry.hooks ?? [entry]).find(isOurs);
  return ours ? { command: commandOf(ours), disabledBy: switchAgainst(commandOf(ours), settings) } : null;
}

function switchAgainst(command: string, { disableAllHooks, hooksConfig }: Settings): string | null {
  if (disableAllHooks === true) return "disableAllHooks";
  const { enabled, disabled } = GeminiSwitches.safeParse(hooksConfig).data ?? {};
  if (enabled === false) return "hooksConfig.enabled";
  return disabled?.includes(command) ? "hooksConfig.disabled" : null;
}

function commandOf({ bash, command = bash }: Handler): string {
  return typeof command === "string" ? command : "";
}

function isOurs(handler: Handler): boolean {
  return OURS.test(commandOf(handler));
}

function withoutOurs(entry: Entry): Entry[] {
  if (!entry.hooks?.some(isOurs)) return isOurs(entry) ? [] : [entry];
  const others = entry.hooks.filter((handler) => !isOurs(handler));
  return others.length > 0 ? [{ ...entry, hooks: others }] : [];
}

/** The value as it was written: a parsed one would have its keys in another order. */
function settingsIn(text: string | null, file: string, events: readonly string[]): Settings {
  const remedy =
    "Make it plain JSON in UTF-8, with no comments and a list for each event under `hooks`. It was not changed.";
  let value: unknown;
  try {
    value = JSON.parse(text?.trim() || "{}");
  } catch (error) {
    throw new UsageError(`${file} is not JSON: ${messageOf(error)}`, remedy);
  }
  const { data } = Settings.safeParse(value);
  if (data && events.every((event) => z.array(Entry).optional().safeParse(data.hooks?.[event]).success))
    return value as Settings;
  throw new UsageError(`${file} does not hold hooks as the agent reads them`, remedy);
}

function save(file: string, settings: Settings, before: string | null): void {
  // People link such files from a repository of their own.
  const target = realPath(file);
  if (Object.keys(settings).length === 0 && target === file) {
    rmSync(file);
    if (namesInFolder(dirname(file)).length === 0) rmdirSync(dirname(file));
    return;
  }
  const indent = /^[ \t]+(?=")/m.exec(before ?? "")?.[0] ?? 2;
  const mode = statSync(target, { throwIfNoEntry: false })?.mode;
  writeAtomically(target, `${JSON.stringify(settings, null, indent)}\n`, mode);
}
