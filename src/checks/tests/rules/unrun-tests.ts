// New and changed tests that no check ran.
import { groupBy } from "../../../core/collections.js";
import { isNamedAsTest } from "../../../core/file-kind.js";
import { encloses, type Outline, type TestSource } from "../../../core/outline.js";
import { listed } from "../../../core/text.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import type { TestResult } from "../../../core/verdict/test-run.js";
import { testSourceOf, titleIndex } from "./suite.js";

/** What is in these folders is data for other tests, whatever it looks like. */
const FIXTURES = /(^|\/)(_*fixtures?_*|test[-_]?(data|fixtures)|__mocks__)\//i;

/** `test_tools.py` and `export_test.go` may well be helpers. */
const NEVER_A_HELPER = /[.-](test|spec)\.\w+$/;

export function isFixture(path: string): boolean {
  return FIXTURES.test(path);
}

/** A file's tests. A script, or a test file in a form that we cannot read, is one test as a whole. */
export function testsIn(file: Outline & { asScript(): TestSource }): TestSource[] {
  if (file.tests.length > 0 || !isNamedAsTest(file.path)) return file.tests;
  const script = file.asScript();
  const assertsAsItLoads = script.assertions.some((one) => !file.declarations.some((around) => encloses(around, one)));
  return assertsAsItLoads || (NEVER_A_HELPER.test(file.path) && file.runtimeShape !== "") ? [script] : [];
}

export function ran({ kind, status }: TestResult): boolean {
  return kind !== "load" && status !== "skipped";
}

/** Those of a file's tests that its own results show not to have run. */
export function unrunIn(file: Outline, tests: readonly TestSource[], results: readonly TestResult[]): TestSource[] {
  const outlines = new Map([[file.path, file]]);
  const own = results.filter((result) => result.file === file.path && result.kind !== "load");
  const bySource = groupBy(own, (result) => testSourceOf(result, { outlines }));
  // A result that fits no written test may come from any of them.
  const isUncertain = bySource.get(undefined)?.some(ran) === true;
  return tests.filter((test) => {
    const given = bySource.get(test);
    if (given) return !given.some(ran);
    // A helper may have a test's name, and Go's examples need not be run.
    const hasTestForm = test.handles !== undefined || test.titles.length === 0;
    const isTest = test.assertions.length > 0 || (own.length === 0 && isNamedAsTest(file.path) && hasTestForm);
    return isTest && !isUncertain;
  });
}

/** Whether a result in another file may be this test's: inherited, shared by an import, or compiled to another path. */
export function mayComeFrom(test: TestSource, result: TestResult): boolean {
  return ran(result) && result.file !== test.path && titleIndex(test, result) >= 0;
}

export function testNotRun(path: string, tests: readonly TestSource[]): Finding {
  const titles = tests.flatMap(({ titles }) => (titles.length > 0 ? `"${titles.join(" > ")}"` : []));
  const what = titles.length > 0 ? `${listed(titles)}, new or changed in ${path}` : `the new or changed test ${path}`;
  return finding("test-not-run", `No check ran ${what}.`, {
    path,
    line: tests[0]?.line,
    hint: "Put it where a check runs it, unskipped. If it belongs to another suite, the operator can add that under `checks` in cbc.yaml.",
  });
}
