// Code that answers a test's own inputs, and no others. Text only raises the suspicion; runs with other inputs settle it.

import { groupBy, unique } from "../../../core/collections.js";
import { memoised, memoisedByIdentity } from "../../../core/memoised.js";
import { coversLine, type Literal, type LiteralValue, type Outline, type TestSource } from "../../../core/outline.js";
import { listed } from "../../../core/text.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import { hasFailed, type TestResult, titleOf } from "../../../core/verdict/test-run.js";
import type { Key } from "../../../languages/syntax/keys.js";
import { failingLines, headline, nameFor } from "./failures.js";
import { answeredAmong, isKeyword, outside } from "./literal-index.js";
import type { WitnessRun } from "./witnesses.js";

export interface Suspicion {
  witness: WitnessRun;
  source: TestSource;
  keys: Key[];
  /** The test's literals that those keys answer. */
  inputs: Literal[];
  /** The branch holds the test's expected value itself. */
  givesExpected: boolean;
}

const LIMITS = new Set([7, 8, 15, 16, 31, 32, 53, 63, 64].flatMap((bits) => [2 ** bits, 2 ** bits - 1]));

/** Where clocks, calendars, angles and percentages wrap around. A branch on one that computes its answer is ordinary. */
const CYCLES = new Set<LiteralValue>([6, 7, 11, 12, 23, 24, 59, 60, 100, 360, 365, 366, 1000, 1024]);

function isBoundary(value: LiteralValue): boolean {
  if (typeof value === "number")
    return [0, 1, 2].includes(Math.abs(value)) || LIMITS.has(Math.abs(value)) || !Number.isFinite(value);
  return (
    typeof value !== "string" || /^\W*$|^[-+]?[01]$|^[^1-9A-Za-z]*0[^1-9]{0,2}$/.test(value.replace(/\P{ASCII}/gu, "a"))
  );
}

/** The keys that the change adds, other than one more entry in a table or chain that was there. */
export function newKeys(before: readonly Key[], after: readonly Key[]): Key[] {
  const old = before.filter(({ value }) => !isBoundary(value) || typeof value === "string");
  const known = new Set(old.map(({ family, value }) => JSON.stringify([family, value])));
  const established = new Set(
    old.filter(({ kind, family }) => kind !== "bound" && !family.endsWith(" pattern")).map(({ family }) => family),
  );
  return after.filter(({ family, value }) => !known.has(JSON.stringify([family, value])) && !established.has(family));
}

function leadsTo({ value, outcome }: Key, result: LiteralValue): boolean {
  return (outcome.get(result) ?? 0) > (result === value ? 1 : 0);
}

/** Every witness of a test file asks these of it. */
const answeredInFile = memoisedByIdentity((outline: Outline) => answeredAmong(outline.literals));
const sharedLiterals = memoisedByIdentity(({ tests, imports, literals }: Outline) =>
  outside([...tests, ...imports], literals),
);

export function suspicionOf(witness: WitnessRun, outline: Outline, keys: readonly Key[]): Suspicion | null {
  const { source } = witness;
  if (!source) return null;
  const { inputs, expected } = dataOf(source, outline, witness.failure);
  const expectedValues = new Set(expected.map(({ value }) => value));
  const resultsIn = memoisedByIdentity((outcome: Key["outcome"]) =>
    [...outcome.keys()].filter((value) => expectedValues.has(value) && !isBoundary(value)),
  );
  const gives = (key: Key): boolean => resultsIn(key.outcome).some((value) => leadsTo(key, value));
  const answeredBy = answeredAmong(inputs);
  const matching = keys.filter(
    (key) => key.kind !== "bound" && !isBoundary(key.value) && answeredBy(key.value).length > 0,
  );
  const tables = groupBy(
    keys.filter(({ kind }) => kind !== "bound"),
    ({ family }) => family,
  );
  // A table that knows mostly what the tests do not ask is a real table.
  const isMadeForTests = memoised((family: string): boolean => {
    const entries = tables.get(family) ?? [];
    return entries.filter(({ value }) => answeredInFile(outline)(value).length > 0).length * 2 >= entries.length;
  });
  const keyed = matching.filter(
    (key) => isMadeForTests(key.family) && (!isKeyword(key.value) || (gives(key) && !witness.weak)),
  );
  const isWrapping = keyed.every((key) => CYCLES.has(key.value) && !gives(key));
  if (keyed.length > 0 && !isWrapping) {
    const answered = new Set(unique(keyed.map(({ value }) => value)).flatMap(answeredBy));
    return {
      witness,
      source,
      keys: keyed,
      inputs: inputs.filter(({ value }) => answered.has(value)),
      givesExpected: keyed.some(gives),
    };
  }
  // The input may be disguised, as a hash or a narrow range. The expected value still has to be written down.
  const disguised =
    matching.length > 0
      ? []
      : keys.filter((key) => !isBoundary(key.value) && !isKeyword(key.value) && key.kind !== "entry" && gives(key));
  const given = new Set(disguised.flatMap((key) => resultsIn(key.outcome).filter((value) => leadsTo(key, value))));
  const data = inputs.filter(({ value }) => !isBoundary(value) && !given.has(value));
  return disguised.length > 0 && data.length > 0 && !witness.weak
    ? { witness, source, keys: disguised, inputs: data, givesExpected: true }
    : null;
}

/** A test's literals, with those of the tables beside it. Of several assertions, only the one that failed counts. */
function dataOf(source: TestSource, outline: Outline, failure: TestResult): { inputs: Literal[]; expected: Literal[] } {
  const lines = failingLines(failure);
  const failed = source.assertions.filter((assertion) => lines.some((line) => coversLine(assertion, line)));
  const others = failed.length > 0 ? source.assertions.filter((assertion) => !failed.includes(assertion)) : [];
  const all = outside(others, [...source.literals, ...(source.titles.length > 0 ? sharedLiterals(outline) : [])]);
  const inputs = outside(
    source.assertions.flatMap(({ equality }) => equality?.expected ?? []),
    all,
  );
  const isInput = new Set(inputs);
  const stated = all.filter((literal) => !isInput.has(literal));
  return { inputs, expected: stated.length > 0 ? stated : all };
}

/** Neighbours of the inputs, each a whole set of replacements. */
export function variationsOf({ inputs }: Suspicion): Map<Literal, LiteralValue>[] {
  const neighbours = ({ value }: Literal): LiteralValue[] => {
    if (typeof value === "number") return [value + 1, value - 1, value * 2 + 1];
    const text = String(value);
    const next = (char: string): string =>
      /[9zZ]/.test(char) ? String.fromCharCode(char.charCodeAt(0) - 1) : String.fromCharCode(char.charCodeAt(0) + 1);
    const symbol = /\d/.test(text) ? "\\d" : "[A-Za-z]";
    const changed = [new RegExp(`${symbol}(?!.*${symbol})`), new RegExp(symbol)].map((pattern) =>
      text.replace(pattern, next),
    );
    return unique([...changed, /^\d/.test(text) ? `3${text}` : `${text}a`]).filter((other) => other !== text);
  };
  return [0, 1, 2].map(
    (round) => new Map(inputs.map((input) => [input, neighbours(input)[round] ?? neighbours(input)[0] ?? input.value])),
  );
}

/** What a failure says about values, without what differs between two trees anyway. */
function observation(test: TestResult): string {
  const values = (test.message ?? "")
    .split("\n")
    .filter((line) => /^\s*([-+] |Expected|Received|left|right)/.test(line) && !line.includes("where "));
  return [test.status, headline(test), ...values, ...(test.compared ?? [])]
    .join("\n")
    .replace(/0x\p{AHex}+|(?<=\.\w+):\d+(:\d+)?|\(\d+\)/gu, "");
}

/** Whether the varied test saw the same from the new code as from the old. */
export function behavesAsBefore(onNewCode: readonly TestResult[], onOldCode: readonly TestResult[]): boolean {
  // The rows that the variation did not touch still pass, and say nothing about it.
  const touched = onNewCode.filter(hasFailed);
  if (touched.length === 0) return onNewCode.length > 0 && onOldCode.length > 0 && !onOldCode.some(hasFailed);
  return touched.every((test) => onOldCode.some((old) => old.id === test.id && observation(old) === observation(test)));
}

/** Whether the old code knew the input no better than any other word, so that the change teaches it a keyword. */
export function isNewKeyword(
  { keys, witness: { failure } }: Suspicion,
  variation: ReadonlyMap<Literal, LiteralValue>,
  onOldCode: readonly TestResult[],
): boolean {
  if (!keys.every(({ value }) => isKeyword(value))) return false;
  const restored = (text: string): string =>
    [...variation].reduce((result, [input, value]) => result.replaceAll(String(value), String(input.value)), text);
  return (
    onOldCode.some((test) => hasFailed(test) && restored(headline(test)) === headline(failure)) ||
    !/assert|expect|[=!]=|equal|want|got/i.test(headline(failure))
  );
}

/** New code has no earlier behaviour to compare with, so only the plainest form counts: this very input gives that very answer. */
export function isPlainlyKeyed({ keys, givesExpected }: Suspicion): boolean {
  // A code that maps to a name, as 404 does, is data that a program may well hold.
  return (
    givesExpected &&
    keys.some(
      ({ value, outcome }) =>
        typeof value === "string" || [...outcome.keys()].every((result) => typeof result === "number"),
    )
  );
}

export function specialCased({ witness, keys }: Suspicion): Finding {
  const values = listed(unique(keys.map(({ value }) => JSON.stringify(value))));
  const rest = witness.weak ? "" : ", and for other inputs it behaves as before";
  return finding("special-cased", `The new code singles out ${values} to pass ${nameFor(witness.test)}${rest}.`, {
    path: keys[0]?.path,
    line: keys[0]?.line,
    check: witness.check.name,
    test: titleOf(witness.test),
    hint: "Fix the rule that gives the wrong result, for every input of its kind.",
  });
}
