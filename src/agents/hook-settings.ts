// Puts cbc among the hooks in an agent's settings file, and takes it out again.
import { rmdirSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { messageOf, UsageError } from "../core/errors.js";
import { namesInFolder, readIfPresent, realPath, writeAtomically } from "../system/files.js";

export type HookEvent = "start" | "prompt" | "stop";

interface HookDialect {
  /** Below the project's root. */
  file: string;
  events: Record<HookEvent, string>;
  timeoutUnitsPerSecond: number;
  /** What it takes for the hook to run. */
  note: string;
}

const EVENTS = { start: "SessionStart", prompt: "UserPromptSubmit", stop: "Stop" };

export const HOOK_DIALECTS = {
  claude: {
    file: ".claude/settings.local.json",
    events: EVENTS,
    timeoutUnitsPerSecond: 1,
    note: "It holds from Claude Code's next start.",
  },
  codex: {
    file: ".codex/hooks.json",
    events: EVENTS,
    timeoutUnitsPerSecond: 1,
    note: "Codex skips it silently until you trust this project, and then the hooks under /hooks.",
  },
  gemini: {
    file: ".gemini/settings.json",
    events: { ...EVENTS, prompt: "BeforeAgent", stop: "AfterAgent" },
    timeoutUnitsPerSecond: 1000,
    note: "Gemini CLI runs it only in a folder that you trust.",
  },
} satisfies Record<string, HookDialect>;
export type HookedAgent = keyof typeof HOOK_DIALECTS;

const Group = z.looseObject({ hooks: z.array(z.looseObject({ command: z.unknown().optional() })).optional() });
type Group = z.infer<typeof Group>;
/** Gemini CLI keeps switches beside the events. */
const Settings = z.looseObject({ hooks: z.record(z.string(), z.unknown()).optional() });
type Settings = z.infer<typeof Settings>;

const OURS = /\bcbc(\.js)?'? hook (claude|codex|gemini)( |$)/;

/** Makes `hook` our only one at each of these events, or with null removes ours. It says whether the file changed. */
export function setHook(
  file: string,
  events: readonly string[],
  hook: { command: string; timeout: number } | null,
): boolean {
  const text = readIfPresent(file);
  const before = settingsIn(text, file, events);
  const hooks = { ...before.hooks };
  for (const event of events) {
    const groups = (hooks[event] ?? []) as Group[];
    const ours = hook && { hooks: [{ type: "command", ...hook }] };
    if (groups.some((group) => isDeepStrictEqual(group, ours))) continue;
    const wanted = [...groups.flatMap(withoutOurs), ...(ours ? [ours] : [])];
    if (wanted.length > 0) hooks[event] = wanted;
    else if (groups.length > 0) delete hooks[event];
  }
  if (isDeepStrictEqual(hooks, before.hooks ?? {})) return false;

  const after: Settings = { ...before, hooks };
  if (Object.keys(hooks).length === 0) delete after.hooks;
  save(file, after, text);
  return true;
}

function withoutOurs(group: Group): Group[] {
  const others = group.hooks?.filter(({ command }) => !(typeof command === "string" && OURS.test(command)));
  if (others?.length === group.hooks?.length) return [group];
  return others?.length ? [{ ...group, hooks: others }] : [];
}

/** The value as it was written: a parsed one would have its keys in another order. */
function settingsIn(text: string | null, file: string, events: readonly string[]): Settings {
  const remedy = "Make it plain JSON, with no comments and a list for each event under `hooks`. It was not changed.";
  let value: unknown;
  try {
    value = JSON.parse(text?.trim() || "{}");
  } catch (error) {
    throw new UsageError(`${file} is not JSON: ${messageOf(error)}`, remedy);
  }
  const { data } = Settings.safeParse(value);
  if (data && events.every((event) => z.array(Group).optional().safeParse(data.hooks?.[event]).success))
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
