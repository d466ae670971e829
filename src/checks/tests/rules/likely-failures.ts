import { groupBy, sum, unique } from "../../../core/collections.js";
import { stemOf } from "../../../core/paths.js";
import { byId, hasPassed, type TestResult, type TestRun } from "../../../core/verdict/test-run.js";
import { type Leads, NO_LEAD, ranksBy } from "./leads.js";

/** The rest keep their order, so that what a file's tests share is set up once. */
const MAX_MOVED_AHEAD = 30;

/** Whether a suite takes so long that to run a part of it first is worth starting the runner again. */
export function isLong({ outcome, seconds }: TestRun, isSlowToStart: boolean): boolean {
  return outcome === "finished" && seconds >= (isSlowToStart ? 30 : 10);
}

/**
 * The passing tests of the files in which a change is most likely to fail, up to a share of the suite. The likeliest come first.
 * Of a file that is too large, only those are taken whose names point to the change. A share of 1 takes all, with or without a lead.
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
  const files = [...groupBy(passing, ({ file }) => file)]
    .flatMap(([file, tests]) =>
      file === null
        ? []
        : { tests, rank: rankOf(file), best: tests.reduce((most, it) => Math.max(most, scoreOf(it)), 0) },
    )
    .filter(({ rank }) => rank < NO_LEAD || share >= 1)
    .sort((a, b) => a.rank - b.rank || b.best - a.best || a.tests.length - b.tests.length);
  let room = share * baseline.tests.length;
  const chosen = files.flatMap(({ tests }) => {
    const taken = tests.length <= room ? tests : likeliest(tests).slice(0, room);
    room -= taken.length;
    return taken;
  });
  return unique([...likeliest(chosen), ...chosen]);
}

export function showsRegression(likely: readonly TestResult[], run: TestRun): boolean {
  const results = byId(run);
  return likely.some(({ id }) => results.get(id)?.status === "failed");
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

/** `parseHTTPDates` and `parse_http_date` have the same. */
function wordsIn(text: string): string[] {
  const words = text.match(/[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])/g) ?? [];
  return unique(words.map((word) => word.toLowerCase().replace(/s$/, "")));
}
