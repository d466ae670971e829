import { groupBy } from "../../../core/collections.js";
import { stemOf } from "../../../core/paths.js";
import { subjectStem } from "../../../core/run/plan.js";
import type { TestRun } from "../../../core/verdict/test-run.js";

/** Below this, a whole run is so quick that running a part first is not worth starting the runner again. */
const LONG_SECONDS = 12;

/**
 * The test files in which a change is most likely to fail, up to a share of the suite's tests: those that it changes,
 * those named after its files, and those that mention them. None for a suite that is quick.
 */
export function likelyToFail(
  baseline: TestRun,
  changed: readonly string[],
  mentioning: readonly string[],
  share: number,
): string[] {
  if (baseline.outcome !== "finished" || baseline.seconds < LONG_SECONDS) return [];
  const stems = new Set(changed.map(stemOf));
  const rankOf = (file: string): number =>
    [changed.includes(file), stems.has(subjectStem(file)), mentioning.includes(file)].indexOf(true);
  const files = [...groupBy(baseline.tests, ({ file }) => file)]
    .flatMap(([file, tests]) => (file !== null && rankOf(file) >= 0 ? { file, size: tests.length } : []))
    .sort((a, b) => rankOf(a.file) - rankOf(b.file) || a.size - b.size);
  let room = share * baseline.tests.length;
  return files.flatMap(({ file, size }) => {
    if (size > room) return [];
    room -= size;
    return file;
  });
}
