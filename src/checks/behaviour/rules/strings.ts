import type { InputPool } from "./input-pool.js";
import { someFloat, someInteger } from "./numbers.js";

const ALPHABETS = [
  "abc",
  "aAbB",
  "abcdefghijklmnopqrstuvwxyz",
  "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
  "aeiouyAEIOUY",
  "0123456789",
  "ab ",
  " \t\n\r",
  "-_./:,;!?'\"()[]{}<>@#$%&*+=\\|^~`",
].map((letters) => Array.from(letters));

/** Where case, width, digits and white space are not what ASCII suggests. */
const UNUSUAL = Array.from("ßßéÉİıſςΣǅﬁñ中😀²٣\u0301\u00a0\u2003\u2028\f");
const WORDS = [
  "",
  " ",
  "a",
  "A",
  "ab",
  "Hello World",
  " a ",
  "a  b",
  "a,b",
  "a\nb",
  "0",
  "-1",
  "007",
  "1.5",
  "1e3",
  "$&",
];
const INHERITED_KEYS = ["constructor", "toString"];

function someCharacter({ random, characters }: InputPool): string {
  return random.weighted(
    [6, () => random.pick(random.pick(ALPHABETS))],
    [4, () => random.pick(characters)],
    [1, () => random.pick(UNUSUAL)],
  );
}

function somePiece(pool: InputPool): string {
  const { random, strings, changedStrings } = pool;
  const run = (letters: readonly string[]): string =>
    random.times(random.between(1, 6), () => random.pick(letters)).join("");
  return random.weighted(
    [4, () => someCharacter(pool)],
    [4, () => random.pick(strings)],
    [changedStrings.length > 0 ? 2 : 0, () => random.pick(changedStrings)],
    [2, () => run(random.pick(ALPHABETS))],
    [1, () => run(pool.characters)],
    [1, () => random.pick(WORDS)],
    [1, () => (random.chance(0.7) ? run(UNUSUAL) : UNUSUAL.join(""))],
    [1, () => String(someInteger(pool))],
  );
}

export function someString(pool: InputPool, form?: "decimal" | "character"): string {
  const { random, numbers } = pool;
  if (form === "character") return someCharacter(pool);
  if (form === "decimal") return String(someFloat(pool, true));
  const joined = (glue: string): string => random.times(random.between(2, 4), () => somePiece(pool)).join(glue);
  const length = (): number => Math.min(300, Math.max(0, Math.round(random.pick(numbers)) + random.between(-1, 1)));
  return random.weighted(
    [1, () => ""],
    [7, () => somePiece(pool)],
    [2, () => random.pick(pool.strings)],
    [4, () => joined("")],
    [2, () => joined(random.chance(0.5) ? " " : someCharacter(pool))],
    [1, () => "abcdefghij".repeat(30).slice(0, length())],
    [0.5, () => someString(pool, "decimal")],
    [0.2, () => random.pick(INHERITED_KEYS)],
  );
}

export function nearbyString(text: string, pool: InputPool): string {
  const { random } = pool;
  const letters = Array.from(text).slice(0, 400);
  const from = random.pick([0, letters.length, random.between(0, letters.length), random.between(0, letters.length)]);
  const to = random.chance(0.6) ? from + 1 : random.between(from, letters.length);
  const [head, middle, tail] = [letters.slice(0, from), letters.slice(from, to), letters.slice(to)].map((part) =>
    part.join(""),
  ) as [string, string, string];
  const own = (): string => random.pick(letters.length > 0 ? letters : pool.characters);
  return random.weighted(
    [4, () => head + somePiece(pool) + middle + tail],
    [2, () => head + someCharacter(pool) + tail],
    [2, () => head + own() + random.pick([middle, ""]) + tail],
    [3, () => head + tail],
    [1, () => random.pick([head, middle + tail])],
    [1, () => head + middle + middle + tail],
    [1, () => tail + middle + head],
    [1, () => random.pick([text.toUpperCase(), text.toLowerCase(), head + middle.toUpperCase() + tail])],
    [
      /\d/.test(text) ? 4 : 0,
      () => head + (middle + tail).replace(/\d+/, () => String(someInteger(pool)).replace("-", "")),
    ],
    [2, () => someString(pool)],
    // A word that the code or its tests know is most likely one of several.
    [pool.strings.includes(text) && letters.length < 12 ? 6 : 1, () => random.pick(pool.strings)],
  );
}
