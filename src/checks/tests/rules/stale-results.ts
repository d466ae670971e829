import { hasPassed, type TestResult, type TestRun } from "../../../core/verdict/test-run.js";
import { failuresAgainst } from "./failures.js";
import { leavesOutOthers } from "./order.js";
import { outcomesIn } from "./suite.js";

/** The results of a cached baseline that the base must be asked about again. */
export interface StaleResults {
  tests: TestResult[];
  /** Whether they are first run without the rest of their files. */
  areTriedAlone: boolean;
}

/** What the candidate's run fails or newly skips. `isNarrowed` says that its failures are run again on their own. */
export function staleIn(baseRun: TestRun, run: TestRun, isNarrowed: boolean): StaleResults {
  if (!baseRun.cached) return { tests: [], areTriedAlone: false };
  const now = outcomesIn(run);
  const newlySkipped = baseRun.tests.filter((test) => hasPassed(test) && now(test).is === "skipped");
  const known = [...failuresAgainst(baseRun, run).flatMap(({ before }) => before ?? []), ...newlySkipped];
  const tests = known.length > 0 ? [...known, ...run.tests.filter(({ kind }) => kind === "exit")] : [];
  const areNewFailures = tests.length > 0 && newlySkipped.length === 0 && tests.every(hasPassed);
  return { tests, areTriedAlone: isNarrowed && areNewFailures && leavesOutOthers(tests, baseRun) };
}
