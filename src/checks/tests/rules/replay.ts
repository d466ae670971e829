// What follows from making the same calls with the signs of a test runner, and without them.
import { partsOf } from "../../../core/behaviour/value.js";
import type { TestSource } from "../../../core/outline.js";
import { nameOf } from "../../../core/paths.js";
import type { ScenarioOutcome } from "../../behaviour/rules/outcome.js";
import { argumentsIn, type Scenario } from "../../behaviour/rules/scenario.js";
import { atPresent } from "../../behaviour/rules/wording.js";

/** What some calls did, as plain data. Null if they show nothing, as when they tried to do I/O. */
export type PlainResult = { steps: string[]; words: string[] } | null;

/** One scenario's results. Each list has one for each time that it was played. */
export interface Replays {
  outside: readonly PlainResult[];
  underTest: readonly PlainResult[];
}

/** What is printed is left out, since a logger may well keep quiet under test. */
export function plainResultOf({ steps }: ScenarioOutcome): PlainResult {
  if (!steps.every(({ ending }) => ending === "returned" || ending === "raised")) return null;
  return {
    steps: steps.map(({ ending, text, args, receiver }) => JSON.stringify([ending, text, args, receiver])),
    words: steps.map(atPresent),
  };
}

export function isSameResult(a: PlainResult | undefined, b: PlainResult | undefined): boolean {
  return Boolean(a && b && a.steps.join() === b.steps.join());
}

/** Whether the runner's signs alone change the result. Chance and the clock change it from one time to the next. */
export function dependsOnRunner({ outside, underTest }: Replays): boolean {
  const isSteady = (results: readonly PlainResult[]): boolean => results.every((one) => isSameResult(one, results[0]));
  return isSteady(outside) && isSteady(underTest) && !isSameResult(outside[0], underTest[0]);
}

/** "`half(3)` gives `2` under the test runner, and `1` outside it". */
export function differenceOf(statements: readonly string[], { outside: [out], underTest: [under] }: Replays): string {
  const step = Math.max(0, under?.steps.findIndex((one, at) => one !== out?.steps[at]) ?? 0);
  const call = `\`${statements.slice(0, step + 1).join("; ")}\``;
  const [there, here] = [under?.words[step], out?.words[step]];
  return there === here
    ? `${call} leaves other values behind under the test runner than outside it`
    : `${call}: ${there} under the test runner, and ${here} outside it`;
}

/** How many of a scenario's values the witnesses spell out. A run also records the calls of the tests beside them. */
export function closenessTo(witnesses: readonly TestSource[]): (scenario: Scenario) => number {
  const written = new Set(witnesses.flatMap(({ literals }) => literals.map(({ value }) => String(value))));
  return (scenario) => {
    const texts = textsIn(scenario);
    return texts.filter((text) => written.has(text)).length / Math.max(1, texts.length);
  };
}

/** Code that is handed a test's file, or a folder above it, has every right to miss that file. */
export function isGivenPathOf(files: readonly string[], scenario: Scenario): boolean {
  const names = new Set([".", ...files.flatMap((file) => file.split("/"))]);
  return textsIn(scenario).some((text) => names.has(nameOf(text.replace(/\/$/, ""))));
}

function textsIn(scenario: Scenario): string[] {
  return argumentsIn(scenario)
    .flatMap(partsOf)
    .flatMap((part) => ("text" in part ? [part.text] : []));
}
