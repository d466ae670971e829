// When the candidate's own run already shows how the old tests fare on the new code.
import { encloses, type TestSource } from "../../../core/outline.js";
import { byId, type TestResult, type TestRun } from "../../../core/verdict/test-run.js";
import type { Source } from "../../../languages/outline/outline.js";
import { fingerprintOf } from "../../../languages/syntax/fingerprint.js";

/** Whether a file differs only by tests with new names, none of which runs anything as the file loads. */
export function onlyGainsTests(before: Source, after: Source): boolean {
  const oldTitles = new Set(before.tests.map(({ titles }) => titles.at(-1)));
  const added = after.tests.filter(({ titles }) => !oldTitles.has(titles.at(-1)));
  const calls = after.root.all("call");
  const isInert = ({ handles, ...test }: TestSource): boolean =>
    handles !== undefined &&
    calls.every((call) => !encloses(test, call) || encloses(handles.body, call) || encloses(call, handles.body));
  const withoutAdded = fingerprintOf(after.root, (node) => added.some((test) => encloses(test, node)));
  return added.every(isInert) && withoutAdded === fingerprintOf(before.root);
}

/** Whether the old tests of these files all ran as before, ahead of any new one that could leave something behind for them. */
export function oldTestsRanFirst(baseline: TestRun, run: TestRun, files: readonly string[]): boolean {
  const testsOf = ({ tests }: TestRun): TestResult[] => tests.filter(({ file }) => files.includes(file ?? ""));
  const old = testsOf(baseline);
  const first = byId({ tests: testsOf(run).slice(0, old.length) });
  return old.every(({ id, status }) => first.get(id)?.status === status);
}
