import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { isWithin } from "../../core/paths.js";
import { byId, hasPassed, type TestResult, type TestRun } from "../../core/verdict/test-run.js";
import type { Mutant } from "../../languages/syntax/mutants.js";
import type { CheckContext } from "../check.js";
import { applied, withTripwires } from "./rules/mutant.js";

/** A check, with the tests of it that pass on the unmutated candidate. */
export interface PassingTests {
  check: Check;
  passing: TestResult[];
  /** The test files that reach the changed lines, or null for all. */
  files: string[] | null;
}

export interface MutatedFile {
  path: string;
  text: string;
  tripwire: string;
  mutants: Mutant[];
}

/** A mutant may loop for ever. It gets this many times what the tests take, and some seconds more. */
const TIMEOUT = { factor: 3, seconds: 10 };

/** The checks that could kill a mutant, each narrowed to the test files that reach one. */
export async function passingTestsFor(context: CheckContext, mutated: readonly MutatedFile[]): Promise<PassingTests[]> {
  const { executor, contract, candidate, repository } = context;
  const near = contract.checks.filter(({ cwd }) => mutated.some(({ path }) => isWithin(cwd, path)));
  const suites: PassingTests[] = [];
  for (const given of near.length > 0 ? near : contract.checks) {
    const control = await executor.runTests(given, candidate.commit, "before mutation");
    const passing = control.tests.filter(hasPassed);
    if (control.outcome !== "finished" || passing.length === 0) continue;
    const timeout_seconds = Math.min(
      given.timeout_seconds,
      Math.ceil(TIMEOUT.factor * control.seconds + TIMEOUT.seconds),
    );
    const suite: PassingTests = { check: { ...given, timeout_seconds }, passing, files: null };
    const all = unique(passing.map(({ file }) => file));
    if (all.length > 1 && !all.includes(null)) {
      const edits = mutated.map(({ path, text, mutants, tripwire }) => ({
        path,
        content: withTripwires(text, mutants, tripwire),
      }));
      const tripped = await executor.runTests(
        suite.check,
        await repository.edit(candidate.commit, edits),
        "which tests reach the change",
      );
      const files = unique(lost(suite, tripped).flatMap(({ file }) => file ?? []));
      if (files.length > 0 && files.length < all.length && (await standsAlone(context, { ...suite, files })))
        suite.files = files;
    }
    suites.push(suite);
  }
  return suites;
}

/** Tests that need others to run first would fail on every mutant, and seem to kill them all. */
async function standsAlone({ executor, candidate }: CheckContext, suite: PassingTests): Promise<boolean> {
  const run = await executor.runTests(suite.check, candidate.commit, "the tests that reach the change", {
    files: suite.files,
  });
  return lost(suite, run).length === 0;
}

function lost({ passing, files }: PassingTests, run: TestRun): TestResult[] {
  const now = byId(run);
  return passing.filter(
    ({ id, file }) => (files === null || files.includes(file ?? "")) && now.get(id)?.status !== "passed",
  );
}

/** Null where the tests could not run, which is neither a kill nor a survival. */
export async function isKilled(
  context: CheckContext,
  suites: readonly PassingTests[],
  mutant: Mutant,
  text: string,
  purpose: string,
): Promise<boolean | null> {
  const { executor, candidate, repository } = context;
  const commit = await repository.edit(candidate.commit, [{ path: mutant.path, content: applied(text, mutant) }]);
  for (const suite of suites) {
    const run = await executor.runTests(suite.check, commit, purpose, { files: suite.files });
    if (run.outcome === "tool_missing" || run.outcome === "setup_failed") return null;
    if (lost(suite, run).length > 0) return true;
  }
  return false;
}
