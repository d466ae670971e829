import type { Constants } from "../../../core/behaviour/outline.js";
import { type InputValue, partsOf } from "../../../core/behaviour/value.js";
import { unique } from "../../../core/collections.js";
import { RandomChoices } from "./random.js";

/** What the code under test says about the inputs that might matter to it. */
export interface InputHints {
  constants: Constants;
  /** Those that only one version has. */
  changed: Constants;
  hasLongIntegers: boolean;
  mindsNegativeZero: boolean;
}

/** All that inputs are drawn from. No list but the changed ones is empty. */
export interface InputPool extends Constants, Pick<InputHints, "hasLongIntegers" | "mindsNegativeZero"> {
  random: RandomChoices;
  changedNumbers: readonly number[];
  changedStrings: readonly string[];
  characters: readonly string[];
  /** From 1 down towards 0: how often to try large inputs. It falls as they prove slow. */
  largeInputRate: number;
  /** Parts of the input being made. Reusing them makes a key that is in the table, and an amount that equals a limit. */
  usedParts: InputValue[];
}

export function inputPoolFor(
  seed: string,
  { constants, changed, ...traits }: InputHints,
  recorded: readonly InputValue[],
): InputPool {
  const parts = recorded.flatMap(partsOf);
  const texts = (...kinds: InputValue["kind"][]): string[] =>
    unique(parts.flatMap((part) => (kinds.includes(part.kind) && "text" in part ? [part.text] : []))).slice(0, 100);
  const strings = unique(["a", ...constants.strings, ...texts("string")]);
  return {
    ...traits,
    random: new RandomChoices(seed),
    numbers: unique([0, 1, ...constants.numbers, ...texts("int", "float").map(Number)]).filter(Number.isFinite),
    strings,
    changedNumbers: changed.numbers.filter(Number.isFinite),
    changedStrings: changed.strings,
    characters: unique(strings.flatMap((text) => Array.from(text))),
    largeInputRate: 1,
    usedParts: [],
  };
}
