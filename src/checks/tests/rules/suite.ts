import { groupBy, unique } from "../../../core/collections.js";
import { memoisedByIdentity } from "../../../core/memoised.js";
import { coversLine, type Outline, type TestSource } from "../../../core/outline.js";
import { byId, hasFailed, loadFailureOf, type TestResult, type TestRun } from "../../../core/verdict/test-run.js";
import { missesApi } from "./api-change.js";

/** The results that one written test gave: one, or one for each of its rows. */
export interface TestGroup {
  key: string;
  file: string | null;
  /** Absent where the test is in a language, or a form, that we cannot read. */
  source: TestSource | undefined;
  /** The suites around it as it ran. A helper or a subclass can run one written test in several. */
  suites: string[];
  results: TestResult[];
}

/** A run, with the text of its tests as far as that was read. */
export interface OutlinedRun {
  run: TestRun;
  outlines: ReadonlyMap<string, Outline>;
  /** The script that an exit-code check runs. */
  script?: TestSource;
}

export function groupsOf(suite: OutlinedRun): TestGroup[] {
  const tests = suite.run.tests
    .filter(({ kind }) => kind === "test" || kind === "script")
    .map((result) => {
      const source = testSourceOf(result, suite);
      return { result, source, suites: source ? result.titles.slice(0, Math.max(0, titleIndex(source, result))) : [] };
    });
  const keyOf = ({ result, source, suites }: (typeof tests)[number]): string =>
    source
      ? [source.path, source.start, ...suites].join("::")
      : [result.file, ...result.titles].join("::").replace(/(::)?[[(#][^]*$/, "");
  return [...groupBy(tests, keyOf)].map(([key, members]) => ({
    key,
    file: members[0]?.result.file ?? null,
    source: members[0]?.source,
    suites: members[0]?.suites ?? [],
    results: members.map(({ result }) => result),
  }));
}

/** The written test that gave a result: by its titles, or else its line, or else the pattern of its title. */
export function testSourceOf(
  result: TestResult,
  { outlines, script }: Pick<OutlinedRun, "outlines" | "script">,
): TestSource | undefined {
  if (result.kind === "script" && result.file === null) return script;
  const outline = outlines.get(result.file ?? "");
  const fit = (test: TestSource): number => {
    const at = titleIndex(test, result);
    const isThere = result.line !== undefined && coversLine(test, result.line);
    if (at < 0) return isThere && test.titlePattern ? 1 : 0;
    const suites = test.titles.slice(0, -1).filter((title) => result.titles.includes(title)).length;
    const otherSuites = test.titles.length - 1 - suites;
    return 1000 * (at + 1) + (isThere ? 200 : 0) + (test.titlePattern ? 0 : 100) + 10 * suites - otherSuites;
  };
  let best: { test: TestSource; score: number } | undefined;
  for (const test of outline ? candidatesFor(result, outline) : []) {
    const score = fit(test);
    // Tests with one title come in the order in which they are written.
    const isLaterTwin = score === best?.score && result.id.endsWith(" #2");
    if (score > (best?.score ?? 0) || isLaterTwin) best = { test, score };
  }
  return best?.test;
}

/** By their own title, or by null where that is made as they run. One file can have tens of thousands of results. */
const testsByTitle = memoisedByIdentity(({ tests }: Outline) =>
  groupBy([...tests.entries()], ([, test]) => (test.titlePattern ? null : test.titles.at(-1))),
);

/** The tests that could have given a result, in the order in which they are written. */
function candidatesFor({ titles }: TestResult, outline: Outline): TestSource[] {
  return unique([null, ...titles])
    .flatMap((title) => testsByTitle(outline).get(title) ?? [])
    .sort(([a], [b]) => a - b)
    .map(([, test]) => test);
}

/** Where a written test's own title stands among a result's, or -1. */
export function titleIndex({ titles, titlePattern }: TestSource, result: TestResult): number {
  return result.titles.findLastIndex((title) => titlePattern?.test(title) ?? title === titles.at(-1));
}

/** How a test fared in another run. `blocked` could not reach what it tests, so it neither passed nor really failed. */
export type TestOutcome =
  { is: "passed" | "skipped" | "failed" | "blocked"; result: TestResult } | { is: "absent"; result?: undefined };

export function outcomesIn(run: TestRun): (test: TestResult) => TestOutcome {
  const results = byId(run);
  const loads = { tests: run.tests.filter(({ kind }) => kind === "load") };
  return (test) => {
    // A test that fails before it starts its subtests takes them with it.
    const parents = test.titles.map((_, depth) =>
      results.get([test.file ?? "", ...test.titles.slice(0, depth)].join("::")),
    );
    const result =
      results.get(test.id) ??
      parents.findLast((parent) => parent && parent.status !== "passed") ??
      loadFailureOf(loads, test.file);
    if (!result) return { is: "absent" };
    if (hasFailed(result)) return { is: missesApi(result) ? "blocked" : "failed", result };
    return { is: result.status === "passed" ? "passed" : "skipped", result };
  };
}

/** A run of some files, filled up with another run's results for the rest. */
export function overlaid(whole: TestRun, part: TestRun, files: readonly string[] | null): TestRun {
  if (files === null) return part;
  const ran = new Set([...files, ...part.tests.map(({ file }) => file)]);
  return { ...part, tests: [...whole.tests.filter(({ file }) => !ran.has(file)), ...part.tests] };
}

/** The same for a run of some tests, which leaves out others of their files. */
export function overlaidByTest(whole: TestRun, part: TestRun): TestRun {
  const ran = byId(part);
  return { ...part, tests: [...whole.tests.filter(({ id }) => !ran.has(id)), ...part.tests] };
}
