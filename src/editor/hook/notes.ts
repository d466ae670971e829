// What a hook remembers between calls: Cursor's last message, which its `stop` lacks, and a warning that is being passed on.
import { join } from "node:path";
import { storeHome } from "../../config/operator-config.js";
import type { StopAnswer } from "../../core/prompts/conversation.js";
import type { Options } from "../../library/session/session.js";
import { readIfPresent, remove, sha256, writeAtomically } from "../../system/files.js";

type Note = "reply" | "relayed";

const PASS_IT_ON = "Tell the person this, change nothing, and stop.";

function fileOf(id: string, note: Note, { env = process.env }: Options): string {
  return join(storeHome(env), "hooks", `${sha256(id)}.${note}`);
}

export function keepNote(id: string, note: Note, text: string, options: Options): void {
  writeAtomically(fileOf(id, note, options), text, 0o600);
}

export function takeNote(id: string, note: Note, options: Options): string | null {
  const file = fileOf(id, note, options);
  const text = readIfPresent(file);
  if (text !== null) remove(file);
  return text;
}

/** What the person asked for in a prompt. Our own words come back as one, and are no part of the goal. */
export function requestIn(id: string, prompt: string, options: Options): string {
  if (prompt === "" || prompt.includes(PASS_IT_ON)) return "";
  // They interrupted the agent before it passed the warning on, so the next one must be passed on again.
  takeNote(id, "relayed", options);
  return prompt;
}

/** Has the agent pass on what the person must know, and then lets it stop. */
export function relayed(id: string, answer: StopAnswer, options: Options): StopAnswer {
  try {
    const wasRelayed = takeNote(id, "relayed", options) !== null;
    if (answer.forAgent || !answer.forPerson || wasRelayed) return answer;
    keepNote(id, "relayed", "", options);
    return { forAgent: `${answer.forPerson}\n\n${PASS_IT_ON}` };
  } catch {
    // With no note of it, the agent would be sent back for ever.
    return answer;
  }
}
