import type { CallOutcome, Difference } from "./outcome.js";

const MAX_SHOWN_CHARS = 300;

const cut = (text: string): string => (text.length > MAX_SHOWN_CHARS ? `${text.slice(0, MAX_SHOWN_CHARS)}…` : text);
const code = (text: string): string => `\`${cut(text)}\``;

/** "`clamp(11, 0, 10)`: was `10`, now `11`". */
export function differenceInWords(statements: readonly string[], { step, aspect, before, after }: Difference): string {
  const shown = aspect === "later" ? statements : statements.slice(0, step + 1);
  const call = `\`${shown.join("; ")}\``;
  switch (aspect) {
    case "ending":
    case "result":
      return `${call}: ${inThePast(before)}, now ${atPresent(after)}`;
    case "arguments": {
      const at = (after.args ?? before.args ?? []).findIndex(
        (_, index) => (before.args?.[index] ?? null) !== (after.args?.[index] ?? null),
      );
      const state = (observation: CallOutcome): string =>
        observation.args?.[at] ? code(observation.args[at]) : "untouched";
      return `${call}: argument ${at + 1} was left ${state(before)}, now ${state(after)}`;
    }
    case "receiver":
      return `${call}: the object was left ${code(before.receiver ?? "")}, now ${code(after.receiver ?? "")}`;
    case "printed": {
      const output = ({ printed }: CallOutcome): string => (printed === undefined ? "nothing" : code(printed));
      return `${call}: printed ${output(before)}, now ${output(after)}`;
    }
    case "later":
      return `${call}: the result of ${code(statements[step] ?? "")} stayed ${code(before.text)}, now later calls change it to ${code(after.later ?? "")}`;
  }
}

function inThePast({ ending, text }: CallOutcome): string {
  return ending === "raised" ? `raised ${text}` : `was ${code(text)}`;
}

export function atPresent({ ending, text, message }: CallOutcome): string {
  if (ending === "hung") return "never ends";
  if (ending === "crashed") return "ends the process";
  return ending === "raised" ? `raises ${cut(message ?? text).replace(/: $/, "")}` : code(text);
}
