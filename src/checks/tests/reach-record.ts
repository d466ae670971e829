// Which tests have been seen to reach which files. It only decides what runs first.
import { touchedPaths } from "../../core/change.js";
import { groupBy } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import type { TestResult } from "../../core/verdict/test-run.js";
import type { CheckContext } from "../check.js";

/** A wider change says little about any one of its files. */
const MAX_CHANGED_FILES = 20;
const MAX_TEST_FILES = 20;

/** Notes the tests that the candidate turned red or green, under each file that it changes. The latest come first. */
export async function recordReach(context: CheckContext, check: Check, turned: readonly TestResult[]): Promise<void> {
  for (const key of turned.length > 0 ? keysOf(context, check) : []) {
    const earlier = (await context.cache.get(key))?.tests ?? [];
    const tests = [...groupBy([...turned, ...earlier], ({ file }) => file).values()].flatMap((own) => own.slice(0, 1));
    const run = { outcome: "finished", log: "", seconds: 0, cached: false } as const;
    await context.cache.put(key, { ...run, tests: tests.slice(0, MAX_TEST_FILES) });
  }
}

export async function recordedReach(context: CheckContext, check: Check): Promise<TestResult[]> {
  const runs = await Promise.all(keysOf(context, check).map((key) => context.cache.get(key)));
  return runs.flatMap((run) => run?.tests ?? []);
}

function keysOf({ candidate }: CheckContext, check: Check): string[] {
  const paths = touchedPaths(candidate.changes);
  return paths.length > MAX_CHANGED_FILES ? [] : paths.map((path) => JSON.stringify(["reach", check.name, path]));
}
