import { sum } from "../../../core/collections.js";
import type { TestResult, TestRun } from "../../../core/verdict/test-run.js";

/** What it costs to run some of a suite's tests again: in seconds where those are known, and else in tests. */
export interface Costs {
  isTimed: boolean;
  costOf: (tests: readonly TestResult[]) => number;
  /** What each file after the first adds: its share of the time outside the tests, which is mostly compiling. */
  perFile: number;
}

export function costsIn({ tests, seconds }: TestRun): Costs {
  const secondsOf = (some: readonly TestResult[]): number => sum(some.map((test) => test.seconds ?? 0));
  const inTests = secondsOf(tests);
  if (inTests === 0) return { isTimed: false, costOf: (some) => some.length, perFile: 0 };
  const perFile = Math.max(0, seconds - inTests) / new Set(tests.map(({ file }) => file)).size;
  return { isTimed: true, costOf: secondsOf, perFile };
}
