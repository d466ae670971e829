// What each agent sends to a hook, and what it reads back.
import { z } from "zod";
import { HOOK_DIALECTS, type HookEvent, type HookedAgent } from "../../agents/hooks/dialects.js";
import { jsonIn } from "../../core/json.js";
import type { StopAnswer } from "../../core/prompts/conversation.js";
import { printable } from "../../core/text.js";
import { contains, readUntrusted, realPath } from "../../system/files.js";
import { isReadable } from "../../system/git/working-tree.js";

export interface HookCall {
  /** Cursor and Copilot also run the hooks in Claude Code's file. */
  sender: HookedAgent;
  event: HookEvent;
  session: string;
  folder?: string;
  /** The person's prompt, or the agent's last message. */
  text?: string;
  /** The agent is going on because a hook blocked it. */
  wasBlocked: boolean;
  /** The person stopped it, or it failed. */
  isInterrupted: boolean;
}

const text = z.string().nullish();
const Input = z.object({
  hook_event_name: text,
  session_id: text,
  cwd: text,
  prompt: text,
  stop_hook_active: z.boolean().nullish(),
  last_assistant_message: text,
  permission_mode: text,
  // Gemini CLI
  prompt_response: text,
  // Cursor
  conversation_id: text,
  workspace_roots: z.array(z.string()).default([]),
  loop_count: z.number().nullish(),
  status: text,
  text,
  // Copilot, in its CLI or in VS Code, under its own event names and under Claude Code's
  sessionId: text,
  source: text,
  stopReason: text,
  stop_reason: text,
  timestamp: z.unknown().optional(),
  transcriptPath: text,
  transcript_path: text,
});
type Input = z.infer<typeof Input>;

const CopilotMessage = z.object({ type: z.literal("assistant.message"), data: z.object({ content: z.string() }) });

/** Null for anything but a whole call at one of our events. */
export function readCall(hook: HookedAgent, json: string): HookCall | null {
  const input = Input.safeParse(jsonIn(json)).data;
  if (!input) return null;
  const sender = senderOf(hook, input);
  const event = eventOf(input, sender === "copilot" ? ["copilot", "claude"] : [sender]);
  const session = input.conversation_id ?? input.session_id ?? input.sessionId;
  if (!event || !session) return null;
  return {
    sender,
    event,
    session,
    folder: input.cwd || currentRoot(input.workspace_roots),
    text: (event === "prompt" ? input.prompt : lastMessage(sender, input)) ?? undefined,
    wasBlocked: input.stop_hook_active ?? Boolean(input.loop_count),
    isInterrupted: input.status === "aborted" || input.status === "error",
  };
}

/** In a workspace with several roots, Cursor runs each one's hooks in that root. */
function currentRoot(roots: readonly string[]): string | undefined {
  if (roots.length < 2) return roots[0];
  const around = roots.filter((root) => contains(realPath(root), process.cwd()));
  return around.sort((a, b) => realPath(b).length - realPath(a).length)[0] ?? roots[0];
}

function senderOf(hook: HookedAgent, input: Input): HookedAgent {
  if (hook !== "claude") return hook;
  if (input.conversation_id) return "cursor";
  return input.timestamp && (input.stop_reason || !input.permission_mode) ? "copilot" : hook;
}

function eventOf(input: Input, dialects: readonly HookedAgent[]): HookEvent | undefined {
  const { hook_event_name: name, sessionId, stopReason, prompt, source } = input;
  const events = dialects.flatMap((agent) => Object.entries(HOOK_DIALECTS[agent].events));
  if (name || !sessionId) return events.find(([, known]) => known === name)?.[0] as HookEvent | undefined;
  // Copilot's own format names no event.
  if (stopReason) return "stop";
  if (source) return "start";
  return typeof prompt === "string" ? "prompt" : undefined;
}

function lastMessage(sender: HookedAgent, input: Input): string | null | undefined {
  const transcript = input.transcriptPath ?? input.transcript_path;
  if (sender !== "copilot" || !transcript || !isReadable(transcript))
    return input.last_assistant_message ?? input.prompt_response ?? input.text;
  const line = readUntrusted(transcript)
    .split("\n")
    .findLast((event) => CopilotMessage.safeParse(jsonIn(event)).success);
  return CopilotMessage.safeParse(jsonIn(line ?? "")).data?.data.content;
}

/** What to print. */
export function writeAnswer(sender: HookedAgent, { forAgent, forPerson }: StopAnswer): string {
  const [reason, message] = [forAgent, forPerson].map((words) => words && printable(words));
  const line = (value: object): string => `${JSON.stringify(value)}\n`;
  if (!reason && !message) return "";
  if (sender === "cursor")
    return line(reason ? { followup_message: reason } : { continue: true, user_message: message });
  const block = reason ? { decision: "block", reason } : null;
  if (sender !== "copilot") return line({ ...block, systemMessage: message });
  if (!block) return line({ type: "progress", message });
  // In VS Code, Copilot reads only the inner form. Claude Code and Codex would refuse it.
  return line({ ...block, systemMessage: message, hookSpecificOutput: { hookEventName: "Stop", ...block } });
}
