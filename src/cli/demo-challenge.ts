import { join } from "node:path";
import type { LedgerEvent, Options, RunResult } from "../index.js";
import { writeAtomically } from "../system/files.js";
import { quote } from "../system/process/shell.js";
import { challengeProgress, describeChallenge } from "../views/challenge-text.js";
import { indented, type Paint, VERDICT_STYLE } from "../views/style.js";
import type { Context } from "./context.js";

export interface ChallengeStory {
  result: RunResult;
  events: LedgerEvent[];
}

/** Runs the example in `folder`, with a challenger that copies the tests in its `challenge` folder. */
export async function playChallenge(folder: string, options: Options, { cbc }: Context): Promise<ChallengeStory> {
  const [config, tests] = [join(folder, "config.yaml"), join(folder, "challenge")];
  const command = `node -e 'fs.cpSync(process.argv[1], ".", { recursive: true })' ${quote(tests)}`;
  const agents = { "a second agent": { program: "command", command, expose: [tests], roles: "challenger" } };
  writeAtomically(config, JSON.stringify({ agents }));
  const events: LedgerEvent[] = [];
  const onEvent = (event: LedgerEvent): void => {
    events.push(event);
    options.onEvent?.(event);
  };
  return { result: await cbc.run(join(folder, "task.yaml"), { ...options, config, onEvent }), events };
}

export function describeChallengeStory({ result, events }: ChallengeStory, paint: Paint): string {
  const lines = events.flatMap((event) => {
    if (event.type === "challenge_run") return `  challenge: ${challengeProgress(event)}`;
    if (event.type !== "verdict_reached") return [];
    const { status, summary } = event.verification;
    return `Attempt ${event.attempt}: ${paint(VERDICT_STYLE[status], status)}  ${summary}`;
  });
  const all = [result.goal, ...lines, ...(result.challenge ? [describeChallenge(result.challenge)] : [])];
  return `\n${paint("bold", "A fix that is too narrow")}, and a scripted challenger\n${indented(all.join("\n"), 2)}\n\n`;
}
