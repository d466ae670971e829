import type { Located } from "../../core/behaviour/outline.js";
import { type InputValue, source } from "../../core/behaviour/value.js";
import { splitOutside } from "../../languages/behaviour/type-text.js";
import type { CallSession } from "./call-session.js";
import { bindArguments } from "./calls.js";
import type { Scenario, SearchSubject } from "./rules/scenario.js";

// CrossHair solves for the one input in a billion that no search would meet. What it names is only a suggestion:
// it is run like any other input, and counts only if it shows the same here.
const SECONDS = "--per_condition_timeout=3";

/** Without types, it would suggest values from outside the function's domain. */
function isSolvable(session: CallSession, { definition }: Located): boolean {
  return (
    session.hasCrossHair && definition.kind === "function" && Boolean(definition.parameters?.every(({ type }) => type))
  );
}

/** Inputs on which CrossHair takes a function to differ from the one in `oldText`. */
export async function suggestedDifferences(
  session: CallSession,
  located: Located,
  oldText: string,
  subject: SearchSubject,
): Promise<Scenario[]> {
  if (!isSolvable(session, located)) return [];
  const twin = located.path.replace(/\.\w+$/, "_as_it_was$&");
  await session.write(twin, oldText);
  const names = [twin, located.path].map((path) => `${session.moduleOf(path)}.${located.definition.name}`);
  return scenariosIn(await session.crossHair(["diffbehavior", SECONDS, ...names]), /^Given: \((.*)\),$/gm, subject);
}

/** Inputs on which CrossHair takes a function to break its conditions. */
export async function suggestedViolations(
  session: CallSession,
  located: Located,
  subject: SearchSubject,
): Promise<Scenario[]> {
  if (!isSolvable(session, located)) return [];
  const name = `${session.moduleOf(located.path)}.${located.definition.name}`;
  return scenariosIn(
    await session.crossHair(["check", SECONDS, name]),
    /when calling [\w.]+\((.*?)\)(?: \(which .*)?$/gm,
    subject,
  );
}

function scenariosIn(output: string, pattern: RegExp, { start }: SearchSubject): Scenario[] {
  return [...output.matchAll(pattern)].map(([, list = ""]) => {
    const positional: InputValue[] = [];
    const named = new Map<string, InputValue>();
    for (const argument of splitOutside(list, ",")) {
      const [, name, text = ""] = /^(?:(\w+)\s*=\s*)?(.*)$/.exec(argument) ?? [];
      if (name) named.set(name, source(text));
      else positional.push(source(text));
    }
    return [{ entry: start, args: bindArguments(start.parameters, positional, named) }];
  });
}
