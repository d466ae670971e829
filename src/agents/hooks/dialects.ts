// Where each agent keeps its hooks, and what it calls their events.

/** At `reply`, an agent that leaves its last message out of `stop` sends it. */
export type HookEvent = "start" | "prompt" | "reply" | "stop";

export interface HookDialect {
  /** Below the project's root. */
  file: string;
  /** What the file must hold besides its hooks. */
  header?: { version: number };
  events: Record<Exclude<HookEvent, "reply">, string> & { reply?: string };
  /** An item of an event's list. */
  entry(command: string, timeoutSeconds: number): object;
  /** What it takes for the hook to run. */
  note: string;
}

const EVENTS = { start: "SessionStart", prompt: "UserPromptSubmit", stop: "Stop" };

const group = (command: string, timeout: number): object => ({ hooks: [{ type: "command", command, timeout }] });

export const HOOKED_AGENTS = ["claude", "codex", "gemini", "cursor", "copilot"] as const;
export type HookedAgent = (typeof HOOKED_AGENTS)[number];

export const HOOK_DIALECTS: Record<HookedAgent, HookDialect> = {
  claude: {
    file: ".claude/settings.local.json",
    events: EVENTS,
    entry: group,
    note: "It takes effect at Claude Code's next start.",
  },
  codex: {
    file: ".codex/hooks.json",
    events: EVENTS,
    entry: group,
    note: "Codex skips it silently until you trust this project, and then the hooks under /hooks.",
  },
  gemini: {
    file: ".gemini/settings.json",
    events: { ...EVENTS, prompt: "BeforeAgent", stop: "AfterAgent" },
    entry: (command, seconds) => group(command, seconds * 1000),
    note: "Gemini CLI runs it only in a folder that you trust.",
  },
  cursor: {
    file: ".cursor/hooks.json",
    header: { version: 1 },
    events: { start: "sessionStart", prompt: "beforeSubmitPrompt", reply: "afterAgentResponse", stop: "stop" },
    // At its own limit, Cursor would drop our answer and tell nobody. We count the blocks ourselves.
    entry: (command, timeout) => ({ command, timeout, loop_limit: null }),
    note: "Cursor runs it only in a workspace that you trust.",
  },
  copilot: {
    file: ".github/hooks/cbc.json",
    header: { version: 1 },
    events: { start: "sessionStart", prompt: "userPromptSubmitted", stop: "agentStop" },
    entry: (bash, timeoutSec) => ({ type: "command", bash, timeoutSec }),
    note: "Copilot CLI runs it from its next start, in a folder that you trust.",
  },
};
