// Answers an agent's hook: one JSON object in, and at most one out.
import type { HookedAgent } from "../../agents/hooks/dialects.js";
import { answerWithoutVerdict, type StopAnswer } from "../../core/prompts/conversation.js";
import { firstLine } from "../../core/text.js";
import {
  conversationPrompted,
  conversationStarted,
  conversationStopping,
  type StopOptions,
} from "../../library/runs/conversation.js";
import { recordHookCall } from "../../library/setup/hook-calls.js";
import { errorText } from "../error-text.js";
import { keepNote, relayed, requestIn, takeNote } from "./notes.js";
import { type HookCall, readCall, writeAnswer } from "./protocol.js";

/** What to print. It never rejects: an agent takes a hook that fails for one that agrees. */
export async function answerHook(hook: HookedAgent, input: string, given: StopOptions): Promise<string> {
  const call = readCall(hook, input);
  const { sender = hook, event = "stop", session = "", folder = given.repository } = call ?? {};
  const id = `${hook} ${session}`;
  const options = { ...given, repository: folder };

  const { answer, problem } = await outcomeOf(hook, id, call, options);
  await recordHookCall(hook, problem, options);
  // Cursor never shows the person what a stop hook says, and Copilot not always.
  const needsRelay = event === "stop" && (sender === "cursor" || sender === "copilot");
  return writeAnswer(sender, needsRelay ? relayed(id, answer, options) : answer);
}

async function outcomeOf(
  hook: HookedAgent,
  id: string,
  call: HookCall | null,
  options: StopOptions,
): Promise<{ answer: StopAnswer; problem: string | null }> {
  if (!call) {
    const forPerson = `cbc: nothing was verified, since this is not what ${hook} sends to a hook. Run \`cbc verify\` yourself.`;
    return { answer: { forPerson }, problem: "did not understand its input" };
  }
  try {
    return { answer: await answerTo(id, call, options), problem: null };
  } catch (error) {
    const why = errorText(error);
    const answer =
      call.event === "stop"
        ? answerWithoutVerdict(why, call.wasBlocked)
        : { forPerson: `cbc cannot follow this conversation: ${why}` };
    return { answer, problem: `failed: ${firstLine(why)}` };
  }
}

async function answerTo(id: string, call: HookCall, options: StopOptions): Promise<StopAnswer> {
  const { event, text = "" } = call;
  if (event === "start") await conversationStarted(id, options);
  if (event === "prompt") await conversationPrompted(id, requestIn(id, text, options), options);
  if (event === "reply") keepNote(id, "reply", text, options);
  if (event !== "stop") return {};
  const lastWords = takeNote(id, "reply", options) ?? text;
  // An interrupted agent has not said that it is done. Its change is judged when it next stops.
  return call.isInterrupted ? {} : conversationStopping(id, { ...options, lastWords });
}
