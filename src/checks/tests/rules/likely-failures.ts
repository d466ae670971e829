import { groupBy, sum, unique } from "../../../core/collections.js";
import { stemOf } from "../../../core/paths.js";
import { byId, hasPassed, MAX_NAMED_TESTS, type TestResult, type TestRun } from "../../../core/verdict/test-run.js";
import { costsIn } from "./costs.js";
import { failuresAgainst } from "./failures.js";
import { type Leads, NO_LEAD, ranksBy, SURE_LEAD } from "./leads.js";

/** A test that fails on the candidate, and its passing result on the base. */
export interface NewFailure {
  test: TestResult;
  before: TestResult;
}

/** The rest keep their order, so that what a file's tests share is set up once. */
const MAX_MOVED_AHEAD = 30;
const MAX_CONFIRMED = 5;

/** Whether a suite takes so long that to run a part of it first is worth starting the runner again. */
export function isLong({ outcome, seconds }: TestRun, isSlowToStart: boolean): boolean {
  return outcome === "finished" && seconds >= (isSlowToStart ? 30 : 10);
}

/**
 * The passing tests of the files in which a change is most likely to fail, up to a share of the suite. The likeliest come first.
 * Of a file that is too large, only those are taken whose names point to the change. A share of 1 takes all, with or without a lead.
 * Where the tests' times are known, the share is of those, and quick files with no lead fill it.
 */
export function likelyToFail(baseline: TestRun, leads: Leads, share: number): TestResult[] {
  const passing = baseline.tests.filter(hasPassed);
  const scores = scoresOf(passing, leads);
  const scoreOf = (test: TestResult): number => scores.get(test) ?? 0;
  const likeliest = (tests: readonly TestResult[]): TestResult[] =>
    tests
      .filter((test) => scoreOf(test) > 0)
      .sort((a, b) => scoreOf(b) - scoreOf(a))
      .slice(0, MAX_MOVED_AHEAD);
  const rankOf = ranksBy(leads);
  const { isTimed, costOf, perFile } = costsIn(baseline);
  let room = share * costOf(baseline.tests);
  // Quick files come first. Of the others only a few tests fit, so the one with the likeliest test has the first pick.
  const priorityOf = (tests: readonly TestResult[]): number =>
    isTimed && costOf(tests) <= room ? Number.MAX_VALUE : tests.reduce((most, it) => Math.max(most, scoreOf(it)), 0);
  // No test names a private function or a module that is loaded by name, but a test's own name may share their words.
  const closest = likeliest(passing).at(0);
  const files = [...groupBy(passing, ({ file }) => file)]
    .flatMap(([file, tests]) => (file === null ? [] : { tests, rank: rankOf(file), priority: priorityOf(tests) }))
    .filter(({ rank, tests }) => rank < NO_LEAD || share >= 1 || isTimed || tests[0]?.file === closest?.file)
    .sort((a, b) => a.rank - b.rank || b.priority - a.priority || costOf(a.tests) - costOf(b.tests));
  const taken = files.map(({ tests }) => {
    const isWhole = share >= 1 || costOf(tests) <= room;
    const own = isWhole ? tests : likeliest(tests).filter((_, at, all) => costOf(all.slice(0, at + 1)) <= room);
    if (own.length > 0) room -= costOf(own) + perFile;
    return { own, isWhole };
  });
  // With too many to name, a slow file would run whole for the sake of one test.
  const canName = !isTimed || sum(taken.map(({ own }) => own.length)) <= MAX_NAMED_TESTS;
  const chosen = taken.flatMap(({ own, isWhole }) => (isWhole || canName ? own : []));
  // Words in a test's name say less than the name of its file.
  const sure = new Set(files.flatMap(({ rank, tests }) => (rank <= SURE_LEAD ? tests : [])));
  const ofSure = chosen.filter((test) => sure.has(test));
  // A part moves single tests ahead, which costs little. A whole run would move their files.
  return unique([...likeliest(ofSure), ...(share >= 1 ? ofSure : []), ...likeliest(chosen), ...chosen]);
}

export function showsRegression(likely: readonly TestResult[], run: TestRun): boolean {
  const results = byId(run);
  return likely.some(({ id }) => results.get(id)?.status === "failed");
}

/** The few new failures of a stopped run that are run again. They are of one file, since each further one takes time to load. */
export function failuresToConfirm(baseline: TestRun, stopped: TestRun): NewFailure[] {
  return (stopped.outcome === "finished" ? failuresAgainst(baseline, stopped) : [])
    .flatMap(({ test, before }) => (before && hasPassed(before) && test.kind !== "exit" ? { test, before } : []))
    .filter(({ test }, _, [first]) => test.file === first?.test.file)
    .slice(0, MAX_CONFIRMED);
}

/** How much each test's name has in common with the changed code. The fewer names a word is in, the more it counts. */
function scoresOf(tests: readonly TestResult[], { code, recorded }: Leads): Map<TestResult, number> {
  const changed = new Set(wordsIn(code));
  const shared = tests.map(({ file, titles }) =>
    wordsIn(`${stemOf(file ?? "")} ${titles.join(" ")}`).filter((word) => changed.has(word)),
  );
  const uses = groupBy(shared.flat(), (word) => word);
  const weightOf = (word: string): number => Math.log(tests.length / (uses.get(word)?.length ?? 1));
  const recordedIds = new Set(recorded.map(({ id }) => id));
  return new Map(
    tests.map((test, at) => [test, recordedIds.has(test.id) ? Number.MAX_VALUE : sum(shared[at]?.map(weightOf) ?? [])]),
  );
}

/** `parseHTTPDates` and `parsing_http_date` have the same. */
function wordsIn(text: string): string[] {
  const words = text.match(/[A-Za-z][a-z]{2,}|[A-Z]{3,}(?![a-z])/g) ?? [];
  return unique(words.map((word) => word.toLowerCase().replace(/(ing|e[ds]?|s)$/, "")));
}
