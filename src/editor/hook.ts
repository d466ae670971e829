// The protocol that the hooks of Claude Code, Codex and Gemini CLI share: one JSON object in, and at most one out.
import { z } from "zod";
import { HOOK_DIALECTS, type HookedAgent } from "../agents/hook-settings.js";
import { jsonIn } from "../core/json.js";
import { answerWithoutVerdict, type StopAnswer } from "../core/prompts/conversation.js";
import { printable } from "../core/text.js";
import {
  conversationPrompted,
  conversationStarted,
  conversationStopping,
  type StopOptions,
} from "../library/runs/conversation.js";
import { errorText } from "./error-text.js";

const HookCall = z.object({
  session_id: z.string().min(1),
  hook_event_name: z.string(),
  cwd: z.string().optional(),
  prompt: z.string().nullish(),
  /** The agent is going on because a hook blocked it. */
  stop_hook_active: z.boolean().nullish(),
  last_assistant_message: z.string().nullish(),
  prompt_response: z.string().nullish(),
});
type HookCall = z.infer<typeof HookCall>;

/** What to print. It never rejects: an agent takes a hook that fails for one that agrees. */
export async function answerHook(agent: HookedAgent, input: string, options: StopOptions): Promise<string> {
  const call = HookCall.safeParse(jsonIn(input)).data;
  const { forAgent, forPerson }: StopAnswer = call
    ? await answerTo(agent, call, options)
    : { forPerson: `cbc: nothing was verified, since this is not what ${agent} sends to a hook.` };
  if (forAgent) return `${JSON.stringify({ decision: "block", reason: printable(forAgent) })}\n`;
  return forPerson ? `${JSON.stringify({ systemMessage: printable(forPerson) })}\n` : "";
}

async function answerTo(agent: HookedAgent, call: HookCall, given: StopOptions): Promise<StopAnswer> {
  const { events } = HOOK_DIALECTS[agent];
  const id = `${agent} ${call.session_id}`;
  const options = { ...given, repository: call.cwd };
  if (call.hook_event_name === events.stop) {
    const lastWords = call.last_assistant_message ?? call.prompt_response ?? "";
    return conversationStopping(id, { ...options, lastWords }).catch((error: unknown) =>
      answerWithoutVerdict(errorText(error), call.stop_hook_active === true),
    );
  }
  try {
    if (call.hook_event_name === events.start) await conversationStarted(id, options);
    if (call.hook_event_name === events.prompt) await conversationPrompted(id, call.prompt ?? "", options);
    return {};
  } catch (error) {
    return { forPerson: `cbc cannot follow this conversation: ${errorText(error)}` };
  }
}
