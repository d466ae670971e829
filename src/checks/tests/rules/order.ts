// Tests may share state, so a run of some files need not agree with a run of them all.
import { byId, hasPassed, type TestResult, type TestRun } from "../../../core/verdict/test-run.js";
import { outcomesIn } from "./suite.js";

type Results = Pick<TestRun, "tests">;

/** Whether a run of these files leaves out some of the whole run's tests. */
export function isPartial(files: readonly string[] | null, whole: Results): boolean {
  return files !== null && whole.tests.some(({ file }) => !files.includes(file ?? ""));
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
