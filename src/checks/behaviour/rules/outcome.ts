import { z } from "zod";
import type { Scenario, ScenarioStep } from "./scenario.js";

/** What one call did. Values are canonical text, so equal values have equal text. */
export const CallOutcome = z.object({
  /** A call is `void` if it shows nothing: its arguments could not be made, or it tried to do I/O. */
  ending: z.enum(["returned", "raised", "hung", "crashed", "void"]),
  /** The result, the error's type, or why the call is void. */
  text: z.string(),
  message: z.string().optional(),
  /** The runtime itself raised the error, as it does for a value of the wrong type or for too deep a recursion. */
  misuse: z.boolean().optional(),
  /** The error is icontract's or deal's. `unmet` is a precondition of the call itself, and so the input's fault. */
  contract: z.enum(["unmet", "broken"]).optional(),
  /** The arguments afterwards, by position. Null for one that is as it was. */
  args: z.array(z.string().nullable()).optional(),
  receiver: z.string().optional(),
  printed: z.string().optional(),
  /** The result once all later calls were made, where they changed it. */
  later: z.string().optional(),
});
export type CallOutcome = z.infer<typeof CallOutcome>;

export const ScenarioOutcome = z.object({
  steps: z.array(CallOutcome),
  /** The lines that ran in each watched file. */
  lines: z.record(z.string(), z.array(z.int())).default({}),
  /** The branches that it took through them. */
  trail: z.array(z.int()).default([]),
});
export type ScenarioOutcome = z.infer<typeof ScenarioOutcome>;

/** `fresh` gives each scenario newly loaded modules. `patient` does too, and waits far longer for it to end. */
export type CallMode = "together" | "fresh" | "patient";

/** Runs scenarios on one version of the code, starting from newly loaded modules. It gives an outcome for each. */
export type ScenarioRunner = (scenarios: readonly Scenario[], mode: CallMode) => Promise<ScenarioOutcome[]>;

export interface Difference {
  step: number;
  aspect: "ending" | "result" | "arguments" | "receiver" | "printed" | "later";
  before: CallOutcome;
  after: CallOutcome;
}

/** Whether the old code showed how it treats this call. If it did not, neither this call nor a later one counts. */
function isInformative({ ending, misuse }: CallOutcome): boolean {
  return ending === "returned" || (ending === "raised" && !misuse);
}

/** Whether the new code was given what it can be expected to take. Where we guessed the types, we may have been wrong. */
export function isFair(step: ScenarioStep | undefined, { ending, misuse, text }: CallOutcome): boolean {
  return ending !== "void" && !(step?.entry.isGuessed && misuse && /^(Type|Attribute)Error$/.test(text));
}

export function firstDifference(scenario: Scenario, old: ScenarioOutcome, now: ScenarioOutcome): Difference | null {
  let aliased: Difference | null = null;
  for (const [step, before] of old.steps.entries()) {
    const after = now.steps[step];
    if (!after || !isInformative(before) || !isFair(scenario[step], after)) return null;
    const aspect = differingAspect(before, after, /\bfloat\b/.test(scenario[step]?.entry.returns ?? ""));
    if (aspect) return { step, aspect, before, after };
    // A result that no longer follows the object's state harms nobody. One that has begun to does.
    if (before.later === undefined && after.later !== undefined) aliased ??= { step, aspect: "later", before, after };
  }
  return aliased;
}

function differingAspect(before: CallOutcome, after: CallOutcome, isFloat: boolean): Difference["aspect"] | null {
  // Where Python's types promise a float, they allow the int of the same value.
  const plain = (text = ""): string => (isFloat ? text.replace(/(?<![\w.'"])(-?\d+)\.0(?![\w.'"])/g, "$1") : text);
  if (before.ending !== after.ending) return "ending";
  if (plain(before.text) !== plain(after.text)) return "result";
  if (JSON.stringify(before.args ?? []) !== JSON.stringify(after.args ?? [])) return "arguments";
  if (plain(before.receiver) !== plain(after.receiver)) return "receiver";
  return before.printed === after.printed ? null : "printed";
}
