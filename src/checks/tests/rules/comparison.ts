import type { Check, Contract } from "../../../core/contract.js";
import { matchesWildcard } from "../../../core/glob.js";
import { matcher } from "../../../core/paths.js";
import { type TestResult, type TestRun, titleOf } from "../../../core/verdict/test-run.js";
import type { ApiChange } from "./api-change.js";
import type { OutlinedRun } from "./suite.js";

/** One check's four runs, and what the change did to the files. */
export interface TestComparison {
  contract: Pick<Contract, "intent" | "may_change_tests" | "folder">;
  check: Check;
  /** Old tests on old code. */
  baseline: OutlinedRun;
  /** New tests on new code. */
  candidate: OutlinedRun;
  /** Old tests and harness on new code. */
  oldTests: TestRun;
  /** New tests and harness on old code. */
  newTests: TestRun;
  api: ApiChange;
  changedTests: ReadonlySet<string>;
  /** The other changed files. Some hold tests of their own: doctests, and Rust's test modules. */
  changedCode: ReadonlySet<string>;
  harnessChanged: boolean;
  /** A test file's path after the change. */
  movedTo(file: string | null): string | null;
  /** The first line that the change took out of a snapshot or a fixture, and the first that it put in. */
  dataChange: { old_expectation?: string; new_expectation?: string };
}

/** Whether the task or the operator has said that this test's expectation may change: by its file, its title or its id. */
export function mayChange({ may_change_tests, folder }: TestComparison["contract"], test: TestResult): boolean {
  const file = test.file?.slice(folder === "" ? 0 : folder.length + 1) ?? "";
  const routes = test.titles.map((_, depth) => [file, ...test.titles.slice(0, depth + 1)].join("::"));
  const names = [titleOf(test), ...test.titles, ...routes, `${file}::${titleOf(test)}`];
  const fits = (glob: string): boolean => names.some((name) => matchesWildcard(glob, name));
  return (file !== "" && matcher(may_change_tests)(file)) || may_change_tests.some(fits);
}
