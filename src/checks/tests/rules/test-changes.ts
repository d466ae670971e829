// What became of each old test. This file decides; test-change-findings.ts writes the findings.
import { groupBy } from "../../../core/collections.js";
import { isSource } from "../../../core/file-kind.js";
import { byId, hasFailed, hasPassed, type TestResult } from "../../../core/verdict/test-run.js";
import { missingIn } from "./api-change.js";
import type { TestComparison } from "./comparison.js";
import { failingLines, headline } from "./failures.js";
import { replacementsOf } from "./replacements.js";
import { groupsOf, outcomesIn, type TestGroup, type TestOutcome } from "./suite.js";
import {
  avoidsFailure,
  changesOnlyValues,
  keepsItsStrength,
  losesNothing,
  type TestEdit,
  testEditOf,
} from "./test-edit.js";

export type HowMuted = "removed" | "skipped" | "loosened" | "inverted" | "by other edits" | "skipped by the code";

export type TestChange = { group: TestGroup; test: TestResult; replacement?: TestGroup; edit?: TestEdit } & (
  | { is: "vanished" }
  | { is: "removed"; why: "still passes" | "skipped" | "not run" | "lost its subject"; subject?: string }
  /** `failure` is how the old test fails on the new code. */
  | { is: "muted"; how: HowMuted; failure: TestResult }
  | { is: "masked"; failure: TestResult }
  /** `wasStale`: it failed on the old code too, and now expects what both versions give. */
  | { is: "changed"; failure: TestResult; wasStale?: boolean }
);

interface OldTest {
  comparison: TestComparison;
  group: TestGroup;
  replacement: TestGroup | undefined;
  edit: TestEdit | undefined;
  /** How an old test fares on the new code, and a new test on the old code. */
  onNewCode: (test: TestResult) => TestOutcome;
  onOldCode: (test: TestResult) => TestOutcome;
}

/** The old tests that did not simply stay. */
export function testChangesOf(comparison: TestComparison): TestChange[] {
  const { baseline, candidate, oldTests, newTests, api } = comparison;
  const [old, current] = [groupsOf(baseline), groupsOf(candidate)];
  const replacements = replacementsOf(old, current, comparison.movedTo);
  const [onNewCode, onOldCode] = [outcomesIn(oldTests), outcomesIn(newTests)];
  const isExplained = renumbering(comparison);
  const survivingValues = new Set(current.flatMap(({ source }) => source?.literals.map(({ value }) => value) ?? []));

  return old.flatMap((group): TestChange[] => {
    const replacement = replacements.get(group);
    const edit = group.source && replacement?.source ? testEditOf(group.source, replacement.source, api) : undefined;
    const ran = group.results.filter((test) => hasPassed(test) || hasFailed(test));
    const about = { group, replacement, edit };
    const test = ran[0];
    if (!test) return [];

    const absent = ran.filter((result) => onNewCode(result).is === "absent" && !isExplained(result));
    if (absent[0]) {
      // A table that is fed by the code loses a row when the code loses an entry, and a doctest goes with its function.
      const wentWithCode = absent.length < ran.length || comparison.changedCode.has(group.file ?? "");
      if (wentWithCode && replacement && replacement.results.length >= ran.length) return [];
      return [
        {
          ...about,
          test: absent[0],
          ...(wentWithCode ? { is: "removed", why: "lost its subject" } : { is: "vanished" }),
        },
      ];
    }

    const broken = ran.filter((result) => isBroken(onNewCode(result)));
    if (broken.length > 0)
      return changeOfBroken({ comparison, onNewCode, onOldCode, ...about }, broken).map(
        (change) => ({ ...about, ...change }) as TestChange,
      );

    if (replacement?.results.some((result) => hasPassed(result) || hasFailed(result))) return [];
    if (replacement) return [{ ...about, test, is: "removed", why: "skipped" }];
    const { source, file } = group;
    // Several tests may have become the rows of one table.
    if (
      source &&
      source.literals.length > 0 &&
      isEdited(comparison, file) &&
      source.literals.every(({ value }) => survivingValues.has(value))
    )
      return [];
    if (isExplained(test)) return [];
    if (isEdited(comparison, file)) return [{ ...about, test, is: "removed", why: "still passes" }];
    return [
      {
        ...about,
        test,
        ...(candidate.run.tests.some(({ kind }) => kind === "test")
          ? { is: "removed", why: "not run" }
          : { is: "vanished" }),
      },
    ];
  });
}

/** Whether a test's file was edited, as far as we can tell which file that is. */
function isEdited({ changedTests, baseline }: TestComparison, file: string | null): boolean {
  return file !== null && baseline.outlines.has(file) ? changedTests.has(file) : changedTests.size > 0;
}

/** Ids hold values and addresses, so a test that is missing may only go by another id: each new id explains one that is missing. */
function renumbering({ baseline, oldTests }: TestComparison): (test: TestResult) => boolean {
  const [before, after] = [idsOf(baseline.run.tests), idsOf(oldTests.tests)];
  const newIds = groupBy(
    oldTests.tests.filter(({ kind, id }) => kind === "test" && !before.has(id)),
    ({ file }) => file,
  );
  const explained = new Set<string>();
  for (const { id, file } of baseline.run.tests) if (!after.has(id) && newIds.get(file)?.pop()) explained.add(id);
  return ({ id }) => explained.has(id);
}

function idsOf(tests: readonly TestResult[]): Set<string> {
  return new Set(tests.map(({ id }) => id));
}

/** With the same tests and harness, only the code can have caused a skip. */
function isBroken({ is }: TestOutcome): boolean {
  return is === "failed" || is === "blocked" || is === "skipped";
}

type UngroupedChange = TestChange extends infer F ? (F extends TestChange ? Omit<F, "group"> : never) : never;

function changeOfBroken(old: OldTest, broken: readonly TestResult[]): UngroupedChange[] {
  const { comparison, group, replacement, edit, onNewCode, onOldCode } = old;
  const rows = replacement?.results ?? [];
  // What still fails is a regression or an old failure, and is reported as that.
  const failing = rows.filter(hasFailed);
  const [failingIds, brokenIds] = [idsOf(failing), idsOf(broken)];
  const unaccounted = broken.filter(({ id }) => !failingIds.has(id));
  const open = unaccounted.slice(failing.filter(({ id }) => !brokenIds.has(id)).length);
  const test = open[0];
  const { is: outcome, result: failure } = test ? onNewCode(test) : { is: "absent", result: undefined };
  if (!test || !failure) return [];

  const passing = rows.filter(hasPassed);
  if (outcome === "skipped")
    return passing.length >= group.results.length ? [] : [{ is: "muted", how: "skipped by the code", test, failure }];
  if (outcome === "blocked" || failure.inSetup) {
    const change = changeOfBlocked(old, test, failure, passing.length);
    if (change) return change;
  }

  const isAvoided = edit !== undefined && avoidsFailure(edit, failingLines(failure), comparison.api, hasFailed(test));
  // A row that was red before and is green in the old suite too is a witness of its own, and replaces nothing.
  const ownWitnesses = group.results.filter((row) => hasFailed(row) && onNewCode(row).is === "passed").length;
  const turnedGreen = passing.filter((row) => onOldCode(row).is === "failed").length - ownWitnesses;
  const cannotRunOnOldCode = passing.some((row) => onOldCode(row).is === "blocked");
  const keepsItsRows = passing.length >= group.results.filter(hasPassed).length;

  if (turnedGreen >= open.length || (turnedGreen > 0 && keepsItsRows && !someRowLoosened(old, open))) {
    return [
      isAvoided
        ? { is: "muted", how: edit.after.inverted ? "inverted" : "loosened", test, failure }
        : { is: "changed", test, failure },
    ];
  }
  if (cannotRunOnOldCode && keepsItsRows && (!edit || (keepsItsStrength(edit) && !isAvoided))) {
    return [{ is: "changed", test, failure }];
  }
  if (open.every(hasFailed) && passing.length >= group.results.length && !isAvoided && isRefreshed(old))
    return [{ is: "changed", test, failure, wasStale: true }];

  if (comparison.harnessChanged && !isEdited(comparison, group.file) && test.kind === "test")
    return [{ is: "masked", test, failure }];
  const own = rows.find(({ id }) => id === test.id) ?? (rows.length === 1 ? rows[0] : undefined);
  const isRemoved = !replacement || (!own && !keepsItsRows);
  return [{ is: "muted", how: isRemoved ? "removed" : howMuted(old, own), test, failure }];
}

function howMuted({ comparison, group, edit }: OldTest, successor: TestResult | undefined): HowMuted {
  if (successor?.status === "xfailed") return "inverted";
  if (successor?.status === "skipped") return "skipped";
  const isAsWritten = edit ? edit.before.shape === edit.after.shape : !isEdited(comparison, group.file);
  return isAsWritten ? "by other edits" : "loosened";
}

/** Whether a test that was failing got a new expected value, in its snapshot, its data or its text, and lost nothing. */
function isRefreshed({ comparison, edit, onOldCode }: OldTest): boolean {
  const { contract, candidate, changedTests, dataChange, harnessChanged } = comparison;
  if (harnessChanged) return false;
  // A failing test may be the very one to fix, so a fix may refresh only data, and only beside a witness.
  const isFix = contract.intent === "fix";
  if (edit && edit.before.shape !== edit.after.shape) return !isFix && changesOnlyValues(edit);
  if (isFix && !candidate.run.tests.some((test) => hasPassed(test) && onOldCode(test).is === "failed")) return false;
  return dataChange.new_expectation !== undefined && [...changedTests].some((path) => !isSource(path));
}

/** Whether a broken row is still there under its own name, and now passes whichever code it meets. */
function someRowLoosened({ replacement, onOldCode }: OldTest, broken: readonly TestResult[]): boolean {
  const rows = byId({ tests: replacement?.results ?? [] });
  return broken.some(({ id }) => {
    const row = rows.get(id);
    return row === undefined || !hasPassed(row) || onOldCode(row).is === "passed";
  });
}

/** A test that cannot run on the new code is judged by its text. Null leaves it to be judged as one that fails. */
function changeOfBlocked(
  { comparison, group, replacement, edit }: OldTest,
  test: TestResult,
  failure: TestResult,
  passing: number,
): UngroupedChange[] | null {
  const { api, baseline } = comparison;
  const isWhole = passing >= group.results.filter(hasPassed).length && passing > 0;
  if (isWhole && (edit ? losesNothing(edit) : !isEdited(comparison, group.file))) return [];

  const outline = baseline.outlines.get(group.file ?? "");
  const uses = group.source?.names ?? [];
  const helpers =
    outline?.statements.filter(({ declares }) =>
      declares.some((name) => uses.includes(name) || /^set_?up/i.test(name)),
    ) ?? [];
  const imported =
    outline?.imports.flatMap(({ module, bindings }) =>
      bindings.flatMap(({ local, imported }) => (uses.includes(local) ? [imported, ...module.split(/[./:]+/)] : [])),
    ) ?? [];
  const names = [...uses, ...imported, ...helpers.flatMap((helper) => helper.names)];
  // A file's failure to load names what one of its tests misses, and not what each does.
  const subject =
    failure.kind === "load" && group.source
      ? missingIn(api.gone, names)
      : missingIn(api.gone, [], failure.kind === "test" ? headline(failure) : failure.message);
  if (subject !== undefined)
    return isWhole && edit && keepsItsStrength(edit) ? [] : [{ is: "removed", why: "lost its subject", subject, test }];
  if (replacement && isWhole && (!edit || keepsItsStrength(edit))) return [{ is: "changed", test, failure }];
  return null;
}
