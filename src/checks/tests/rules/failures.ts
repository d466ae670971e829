import type { Check } from "../../../core/contract.js";
import { kindOf } from "../../../core/file-kind.js";
import { isWithin, nameOf } from "../../../core/paths.js";
import { escapeRegExp, firstLine } from "../../../core/text.js";
import { type Finding, finding, type Rule } from "../../../core/verdict/finding.js";
import {
  byId,
  hasFailed,
  hasPassed,
  loadFailureOf,
  type TestResult,
  type TestRun,
  titleOf,
} from "../../../core/verdict/test-run.js";

/** A test that fails on the candidate, and what the base says of it. */
export interface Failure {
  test: TestResult;
  /** The same test at the baseline. A file that no longer loads has one of its tests here. */
  before: TestResult | undefined;
}

export function failuresAgainst(baseline: TestRun, candidate: TestRun): Failure[] {
  const old = byId(baseline);
  const current = byId(candidate);
  const unmatched = baseline.tests.filter(
    (test) => hasFailed(test) && !hasFailed(current.get(test.id) ?? { ...test, status: "passed" }),
  );
  return candidate.tests.filter(hasFailed).map((test) => {
    const same = old.get(test.id);
    if (same && hasFailed(same)) return { test, before: same };
    // An old failure that was renamed, moved or renumbered still fails in the same words.
    const moved = unmatched.findIndex(
      (other) => other.kind === test.kind && isSameFailure(other, test, current.has(other.id)),
    );
    if (moved >= 0) return { test, before: unmatched.splice(moved, 1)[0] };
    if (test.kind === "test") return { test, before: same ?? loadFailureOf(baseline, test.file) };
    return {
      test,
      before: same ?? baseline.tests.find((other) => hasPassed(other) && isWithin(test.file ?? "", other.file ?? "")),
    };
  });
}

function isSameFailure(old: TestResult, current: TestResult, oldIdRemains: boolean): boolean {
  if (headline(old) !== headline(current)) return false;
  return !oldIdRemains || (old.file === current.file && old.titles[0] === current.titles[0] && /\d\]?$/.test(old.id));
}

const ERROR_LINE = /(error|exception)( ?\[\w+\])?:|^FAIL|\.go:\d+:\d+: /i;
/** A script that fails after its tests have passed starts with their output. A ticked line is a test's title. */
const COMPLAINT = /^(?![✓✔√]).*\b(error|failed|missing|not (found|met))\b/i;

/** A failure's message in one line. */
export function headline({ message = "", kind }: TestResult): string {
  const lines = message.split("\n").flatMap((line) => line.trim().replace(/^E\s+/, "") || []);
  const signs = kind === "test" ? [] : kind === "exit" ? [ERROR_LINE, COMPLAINT] : [ERROR_LINE];
  const errorLine = signs.map((sign) => lines.findIndex((line) => sign.test(line))).find((at) => at >= 0);
  const [first = "", ...rest] = lines.slice(errorLine);
  // "Expected values to be equal:" says little without what follows.
  const values = first.endsWith(":") ? rest.slice(0, 3).filter((line) => !/^at |^\+ actual/.test(line)) : [];
  return firstLine([first.replace(/^AssertionError( \[\w+\])?: /, ""), ...values].join(" "));
}

/** The lines of the test's own file that its failure passed through. */
export function failingLines({ message = "", file }: TestResult): number[] {
  if (!file) return [];
  const places = message.matchAll(new RegExp(`(?<![\\w.-])${escapeRegExp(nameOf(file))}(?::|", line )(\\d+)`, "g"));
  return [...places].map(([, line]) => Number(line));
}

/** A test as a sentence names it. */
export function nameFor(test: TestResult): string {
  return test.titles.length > 0 ? `"${titleOf(test)}"` : titleOf(test);
}

export function aboutTest(
  rule: Rule,
  check: Check,
  test: TestResult,
  message: string,
  more: Partial<Finding> = {},
): Finding {
  const line = failingLines(test).at(0) ?? test.line;
  return finding(rule, message, {
    path: test.file,
    line,
    check: check.name,
    test: titleOf(test),
    detail: test.message,
    ...more,
  });
}

export function failureFinding(check: Check, { test, before }: Failure): Finding {
  const name = nameFor(test);
  const why = headline(test);
  if (check.origin === "oracle") {
    const what = test.kind === "test" ? `fails in ${name}` : "fails";
    return aboutTest("oracle-fails", check, test, `The oracle "${check.name}" ${what}: ${why}`);
  }
  if (before && hasFailed(before))
    return aboutTest("old-failure", check, test, `${name} fails with and without the change: ${why}`);
  // unittest's discovery loads every package, with tests or without.
  if (!before && test.kind === "load" && kindOf(test.file ?? "") === "shipped")
    return aboutTest("regression", check, test, `${name} does not load: ${why}`);
  if (before?.status !== "passed")
    return aboutTest("new-test-fails", check, test, `The new test ${name} fails: ${why}`);
  const what = test.kind === "load" ? "no longer loads" : "passed before the change and now fails";
  return aboutTest("regression", check, test, `${name} ${what}: ${why}`);
}

/** What the agent is told of a failure that is there before it starts. */
export function failsAtBase(check: Check, test: TestResult): Finding {
  return aboutTest("old-failure", check, test, `${nameFor(test)} fails: ${headline(test)}`);
}
