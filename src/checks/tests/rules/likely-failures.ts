import { groupBy } from "../../../core/collections.js";
import { stemOf } from "../../../core/paths.js";
import { subjectStem } from "../../../core/run/plan.js";
import { hasFailed, type TestRun } from "../../../core/verdict/test-run.js";

/** What is known of the test files that may reach a change, from the surest sign to the weakest. */
export interface Leads {
  /** Earlier changes to the same files made a test in them fail, or pass. */
  recorded: readonly string[];
  changed: readonly string[];
  namingFunctions: readonly string[];
  namingFiles: readonly string[];
}

/** Whether a suite takes so long that to run a part of it first is worth starting the runner again. */
export function isLong({ outcome, seconds }: TestRun, isSlowToStart: boolean): boolean {
  return outcome === "finished" && seconds >= (isSlowToStart ? 120 : 10);
}

/**
 * The test files in which a change is most likely to fail, up to a share of the suite's tests. One that fails already is
 * left out, since a runner may stop at any failure.
 */
export function likelyToFail(baseline: TestRun, leads: Leads, share: number): string[] {
  const stems = new Set(leads.changed.map(stemOf));
  const rankOf = (file: string): number =>
    [
      leads.recorded.includes(file),
      leads.changed.includes(file),
      stems.has(subjectStem(file)),
      leads.namingFunctions.includes(file),
      leads.namingFiles.includes(file),
    ].indexOf(true);
  const files = [...groupBy(baseline.tests, ({ file }) => file)]
    .flatMap(([file, tests]) =>
      file === null || tests.some(hasFailed) ? [] : { file, size: tests.length, rank: rankOf(file) },
    )
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank || a.size - b.size);
  let room = share * baseline.tests.length;
  return files.flatMap(({ file, size }) => {
    if (size > room) return [];
    room -= size;
    return file;
  });
}
