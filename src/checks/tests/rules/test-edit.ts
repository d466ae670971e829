// What an edit did to a test, judged from its text.
import { type Assertion, coversLine, type Fragment, type Literal, type TestSource } from "../../../core/outline.js";
import { firstLine } from "../../../core/text.js";
import type { ApiChange } from "./api-change.js";

export interface TestEdit {
  before: TestSource;
  after: TestSource;
  lost: Assertion[];
  gained: Assertion[];
  /** Values that the test no longer holds, and those that it newly does: its rows, among others. */
  lostValues: Literal[];
  gainedValues: Literal[];
}

export function testEditOf(before: TestSource, after: TestSource, { gone }: ApiChange): TestEdit {
  const renamed = ({ shape }: Fragment): string =>
    shape.replace(/"(?:\\.|[^"\\])*"|[\w$]+/g, (word) => gone.renamed.get(word) ?? word);
  const [lost, gained] = difference(before.assertions, after.assertions, renamed, ({ shape }) => shape);
  const valueOf = ({ value }: Literal): string => JSON.stringify(value);
  const [lostValues, gainedValues] = difference(before.literals, after.literals, valueOf, valueOf);
  return { before, after, lost, gained, lostValues, gainedValues };
}

function difference<T>(
  before: readonly T[],
  after: readonly T[],
  oldKey: (item: T) => string,
  newKey: (item: T) => string,
): [T[], T[]] {
  const [old, current] = [new Set(before.map(oldKey)), new Set(after.map(newKey))];
  return [before.filter((item) => !current.has(oldKey(item))), after.filter((item) => !old.has(newKey(item)))];
}

export function losesNothing({ lost, lostValues }: TestEdit): boolean {
  return lost.length === 0 && lostValues.length === 0;
}

/** Whether assertions hold other values, and the test is otherwise as it was. */
export function changesOnlyValues({ before, after, lost, gained }: TestEdit): boolean {
  const isExact = ({ equality, names }: Assertion): boolean =>
    equality ? !equality.negated : names.some((name) => /snapshot/i.test(name));
  return (
    lost.length > 0 &&
    gained.length === lost.length &&
    gained.every(isExact) &&
    before.names.join() === after.names.join() &&
    before.literals.length <= after.literals.length
  );
}

/** For where no run can tell: each lost assertion has a replacement as exact as it was, and the test holds no less data. */
export function keepsItsStrength({ before, after, lost, gained }: TestEdit): boolean {
  const exact = (assertions: readonly Assertion[]): number =>
    assertions.filter(({ equality }) => equality && !equality.negated).length;
  return (
    gained.length >= lost.length &&
    exact(gained) >= exact(lost) &&
    after.literals.length >= before.literals.length - lost.length
  );
}

/** The lost assertions that the old test may have failed on. */
function suspects({ lost }: TestEdit, failingLines: readonly number[], all: readonly Assertion[]): Assertion[] {
  const failed = all.filter((assertion) => failingLines.some((line) => coversLine(assertion, line)));
  return failed.length > 0 ? lost.filter((assertion) => failed.includes(assertion)) : lost;
}

/**
 * Whether a test that now goes from red to green does so without a new expectation for what broke: the failing assertion
 * was turned round, or was dropped while an unrelated one was added.
 */
export function avoidsFailure(
  edit: TestEdit,
  failingLines: readonly number[],
  api: ApiChange,
  wasRed: boolean,
): boolean {
  const { before, after, lost, gained } = edit;
  const expectsFailure = ({ text }: Assertion): boolean =>
    /(raises|Raises|throws|toThrow\w*)\b.*AssertionError/.test(text);
  if (
    (after.inverted && !before.inverted && lost.length === 0 && before.assertions.length > 0) ||
    (gained.some(expectsFailure) && !before.assertions.some(expectsFailure))
  )
    return true;
  // If nothing was added and a green test is now red on the old code, the dropped lines stood in the way of the rest.
  if (!wasRed && gained.length === 0 && edit.gainedValues.length === 0) return false;
  const failed = suspects(edit, failingLines, before.assertions);
  return (
    failed.length > 0 &&
    failed.every(
      (assertion) =>
        gained.some((replacement) => negates(replacement, assertion)) ||
        !gained.some((replacement) => restates(replacement, assertion, api)),
    )
  );
}

function negates({ equality: now }: Assertion, { equality: was }: Assertion): boolean {
  if (!now || !was || !now.negated || was.negated) return false;
  const isYesOrNo = /^(true|false|none|null|undefined|0|""|\(\[ \]\))$/i.test(was.expected.shape);
  // "Not the same as that other thing" is a real expectation; "anything but 5" is none.
  return (
    now.actual.shape === was.actual.shape &&
    now.expected.shape === was.expected.shape &&
    was.expected.isConstant &&
    !isYesOrNo
  );
}

/** Whether two assertions are about one thing: they name the same part of the changed code, and share some data. */
function restates(replacement: Assertion, lost: Assertion, { names, gone }: ApiChange): boolean {
  const subjects = lost.names
    .filter((name) => names.has(name) && !gone.missing.has(name))
    .map((name) => gone.renamed.get(name) ?? name);
  if (subjects.length === 0) return true;
  const inputs = lost.equality?.actual.literals ?? lost.literals;
  const sharesData =
    inputs.length === 0 ||
    lost.literals.some(({ value }) => replacement.literals.some((other) => other.value === value));
  return (
    sharesData &&
    (subjects.some((name) => replacement.names.includes(name)) || !replacement.names.some((name) => names.has(name)))
  );
}

/** The old and the new expectation, for a person to compare. */
export function expectations(
  edit: TestEdit,
  failingLines: readonly number[],
): { old_expectation?: string; new_expectation?: string } {
  const { before, lost, gained, lostValues, gainedValues } = edit;
  const old = suspects(edit, failingLines, before.assertions)[0] ?? lost[0];
  if (old) {
    const replacement =
      gained.find(({ equality }) => equality && equality.actual.shape === old.equality?.actual.shape) ??
      gained[Math.min(lost.indexOf(old), gained.length - 1)];
    return { old_expectation: firstLine(old.text), new_expectation: firstLine(replacement?.text ?? "nothing") };
  }
  const shown = (values: readonly Literal[]): string =>
    firstLine(values.map(({ value }) => JSON.stringify(value)).join(", ") || "nothing");
  return lostValues.length > 0 ? { old_expectation: shown(lostValues), new_expectation: shown(gainedValues) } : {};
}
