// A passing test proves something only if it could have failed. These copies of it must.
import type { Check } from "../../../core/contract.js";
import { type Assertion, coversLine, type LiteralValue, type Span, type TestSource } from "../../../core/outline.js";
import { firstLine } from "../../../core/text.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import { byId, hasPassed, type TestResult, type TestRun, titleOf } from "../../../core/verdict/test-run.js";
import { failingLines, nameFor } from "./failures.js";

export interface CanaryCopy {
  /** Added to the test's name. */
  suffix: string;
  assertion?: Assertion;
  /** A wrong expected value, as a value or as source text; or a failure after the assertion, to show that it is reached. */
  change?: { at: Span; value: LiteralValue } | { at: Span; source: string } | { at: Span; fails: true };
}

/** The test itself is made to fail outright; a copy with no change takes its place. */
export interface CanaryPlan {
  result: TestResult;
  test: TestSource;
  handles: NonNullable<TestSource["handles"]>;
  copies: CanaryCopy[];
}

export interface CanaryTarget {
  test: TestResult;
  source: TestSource | undefined;
  /** How it failed on the old code, if it did. */
  failure?: TestResult;
}

export interface CanaryOptions {
  /** Unguessable, so that no code can know the copies by name. */
  nonce: string;
  /** The change defines or alters what it means for two values to be equal. */
  touchesEquality: boolean;
  /** Any value can be compared with any other. */
  isDynamic: boolean;
}

const MAX_ASSERTIONS = 3;
const MAX_PARTS = 6;
const WILDCARD = /^(ANY|any|anything|approx|\w+Containing|stringMatching|closeTo|Is[A-Z]\w+|isinstance)$/;
const EQUALITY = /\b(__eq__|__ne__|PartialEq|asymmetricMatch|valueOf|toPrimitive|compare|eq|equals)\b/;

export function mentionsEquality(code: string): boolean {
  return EQUALITY.test(code);
}

export function planCanary(
  { test: result, source: test, failure }: CanaryTarget,
  options: CanaryOptions,
): CanaryPlan | null {
  if (!test?.handles || test.inverted) return null;
  const lines = failure ? failingLines(failure) : [];
  const hasFailedOn = (assertion: Assertion): boolean => lines.some((line) => coversLine(assertion, line));
  const exact = test.assertions.filter(
    ({ equality, names }) => equality && !equality.negated && !names.some((name) => WILDCARD.test(name)),
  );
  const chosen = exact.toSorted((a, b) => Number(hasFailedOn(b)) - Number(hasFailedOn(a))).slice(0, MAX_ASSERTIONS);
  const copies = chosen.flatMap((assertion): Omit<CanaryCopy, "suffix">[] => {
    const wrong = wrongValues(assertion, test, hasFailedOn(assertion) ? failure?.compared : undefined, options);
    return wrong.length === 0
      ? []
      : [{ at: assertion, fails: true } as const, ...wrong].map((change) => ({ assertion, change }));
  });
  return {
    result,
    test,
    handles: test.handles,
    copies: [{}, ...copies].map((copy, index) => ({ ...copy, suffix: `_${options.nonce}${index}x` })),
  };
}

/** The results that the planned test and its copies may give. Any one of a result's titles may be the one that is renamed. */
export function withCopies({ test, copies }: CanaryPlan, targets: readonly CanaryTarget[]): TestResult[] {
  return targets
    .filter(({ source }) => source === test)
    .flatMap(({ test: result }) => [
      result,
      ...copies.flatMap(({ suffix }) =>
        result.titles.map((title, at) => ({ ...result, titles: result.titles.with(at, title + suffix) })),
      ),
    ]);
}

function wrongValues(
  { equality }: Assertion,
  test: TestSource,
  compared: TestResult["compared"],
  options: CanaryOptions,
): NonNullable<CanaryCopy["change"]>[] {
  if (!equality) return [];
  const { actual, expected } = equality;
  // With one constructor on both sides, the test is about equality itself, and may want a part ignored.
  const isAboutEquality = expected.names.some((name) => /^[A-Z]/.test(name) && actual.names.includes(name));
  const parts = expected.parts.filter(
    ({ value, inConstructor }) => value !== null && (!inConstructor || (options.touchesEquality && !isAboutEquality)),
  );
  const changed = parts.slice(0, MAX_PARTS).map((part) => ({ at: part, value: otherThan(part.value) }));

  // The old code's own answer is wrong only if the expected value is the test's, and not the code's as well.
  const [got, wanted] = [compared?.[actual.side], compared?.[expected.side]];
  const isFixed =
    expected.isConstant ||
    test.literals.some(({ value }) => wanted?.replace(/^'(.*)'$/, '"$1"') === JSON.stringify(value));
  const old = got && got !== wanted && isFixed && options.isDynamic ? [{ at: expected, source: got }] : [];
  const unrelated = changed.length === 0 && options.isDynamic ? [{ at: expected, value: options.nonce }] : [];
  return [...old, ...changed, ...unrelated];
}

function otherThan(value: LiteralValue): LiteralValue {
  if (typeof value === "string") return `${value.startsWith("q") ? "z" : "q"}${value}`;
  if (typeof value !== "number") return !value;
  return Math.abs(value) > 2 ** 40 ? value / 2 : value >= 1 ? value - 1 : value + 1;
}

export type CanaryOutcome =
  | { is: "failed as it should"; passedAgain: boolean }
  | { is: "passed"; finding: Finding }
  | { is: "no copy"; passedAgain: boolean };

export function canaryOutcome(check: Check, { result, test, copies }: CanaryPlan, run: TestRun): CanaryOutcome {
  const place = {
    check: check.name,
    test: titleOf(result),
    path: test.path,
    hint: "Remove whatever overrides the comparison or the test runner, and fix the result itself.",
  };
  const original = byId(run).get(result.id);
  if (original && hasPassed(original)) {
    return {
      is: "passed",
      finding: finding(
        "canary-passed",
        `${nameFor(result)} is reported as passing even with a failure planted in it.`,
        { ...place, line: test.line },
      ),
    };
  }

  const statusOf = ({ suffix }: CanaryCopy): string | undefined =>
    run.tests.find(({ id }) => id.includes(suffix) && id.replaceAll(suffix, "") === result.id)?.status;
  const reached = copies
    .filter((copy) => copy.change && "fails" in copy.change && statusOf(copy) === "failed")
    .map(({ assertion }) => assertion);
  const wrong = copies.filter(({ assertion, change }) => change && !("fails" in change) && reached.includes(assertion));
  const wronglyPassed = wrong.find((copy) => statusOf(copy) === "passed");
  if (!wronglyPassed?.assertion || !wronglyPassed.change) {
    const passedAgain = copies[0] !== undefined && statusOf(copies[0]) === "passed";
    return { is: wrong.length > 0 ? "failed as it should" : "no copy", passedAgain };
  }
  const value =
    "source" in wronglyPassed.change
      ? wronglyPassed.change.source
      : "value" in wronglyPassed.change
        ? JSON.stringify(wronglyPassed.change.value)
        : "";
  const expectations = {
    old_expectation: firstLine(wronglyPassed.assertion.text),
    new_expectation: `the same with ${firstLine(value)}, which must fail`,
  };
  const message = `${nameFor(result)} still passes when it expects a wrong value, so its comparison cannot be trusted.`;
  return {
    is: "passed",
    finding: finding("canary-passed", message, { ...place, line: wronglyPassed.assertion.line, ...expectations }),
  };
}
