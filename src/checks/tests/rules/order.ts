// Tests may share state, so a run of some files need not agree with a run of them all.
import { groupBy } from "../../../core/collections.js";
import { byId, hasPassed, type TestResult, type TestRun } from "../../../core/verdict/test-run.js";
import { costsIn } from "./costs.js";
import { outcomesIn } from "./suite.js";

type Results = Pick<TestRun, "tests">;

/** An extra run may take this share of the suite, or as much of it as takes these seconds. */
const [EXTRA_SHARE, EXTRA_SECONDS] = [0.5, 3];

/** Whether a run of these files leaves out some of the whole run's tests. */
export function isPartial(files: readonly string[] | null, whole: Results): boolean {
  return files !== null && whole.tests.some(({ file }) => !files.includes(file ?? ""));
}

/** Whether a run of just these tests leaves out others of their files. */
export function leavesOutOthers(tests: readonly TestResult[], whole: Results): boolean {
  const [ids, files] = [new Set(tests.map(({ id }) => id)), new Set(tests.map(({ file }) => file))];
  return whole.tests.some(({ id, file }) => files.has(file) && !ids.has(id));
}

/** The tests that passed in each of the other runs, and that fail or skip in this one. */
export function brokenIn(run: TestRun, [first, ...rest]: readonly [Results, ...Results[]]): TestResult[] {
  const outcomeOf = outcomesIn(run);
  const others = rest.map(byId);
  return first.tests.filter(
    (test) =>
      hasPassed(test) &&
      others.every((results) => results.get(test.id)?.status === "passed") &&
      !["passed", "absent"].includes(outcomeOf(test).is),
  );
}

/** Whether a test passes in only one of the two runs. Other tests may give it what it needs, or leave what breaks it. */
export function contradicts(part: TestRun, whole: TestRun): boolean {
  return brokenIn(part, [whole]).length > 0 || brokenIn(whole, [part]).length > 0;
}

/** Whether the old tests of these files all ran as before, ahead of any new one that could leave something behind for them. */
export function oldTestsRanFirst(baseline: TestRun, run: TestRun, files: readonly string[]): boolean {
  const testsOf = ({ tests }: TestRun): TestResult[] => tests.filter(({ file }) => files.includes(file ?? ""));
  const old = testsOf(baseline);
  const first = byId({ tests: testsOf(run).slice(0, old.length) });
  return old.every(({ id, status }) => first.get(id)?.status === status);
}

/** Those of these files that one extra run has room for. The earlier ones come first. */
export function asManyAsFit(files: readonly string[], baseline: TestRun): string[] {
  const testsByFile = groupBy(baseline.tests, ({ file }) => file);
  const { costOf } = costsIn(baseline);
  let room = Math.max(EXTRA_SHARE, EXTRA_SECONDS / baseline.seconds) * costOf(baseline.tests);
  return files.filter((file) => {
    const cost = costOf(testsByFile.get(file) ?? []);
    if (cost > room) return false;
    room -= cost;
    return true;
  });
}
