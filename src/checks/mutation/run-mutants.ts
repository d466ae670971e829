import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { isWithin } from "../../core/paths.js";
import { byId, hasPassed, type TestResult, type TestRun } from "../../core/verdict/test-run.js";
import { type Mutant } from "../../languages/syntax/mutants.js";
import type { Inquiry } from "../check.js";
import { applied, withTripwires } from "./rules/mutant.js";

/** A check, with the tests of it that pass on the unmutated candidate. */
export interface Guard {
  check: Check;
  passing: TestResult[];
  /** The test files that reach the changed lines, or null for all. */
  files: string[] | null;
}

export interface Subject {
  path: string;
  text: string;
  tripwire: string;
  mutants: Mutant[];
}

/** A mutant may loop for ever. It gets this many times what the tests take, and some seconds more. */
const PATIENCE = { factor: 3, seconds: 10 };

/** The checks that could kill a mutant, each narrowed to the test files that reach one. */
export async function guardsOf(inquiry: Inquiry, subjects: readonly Subject[]): Promise<Guard[]> {
  const { bench, contract, candidate, repository } = inquiry;
  const near = contract.checks.filter(({ cwd }) => subjects.some(({ path }) => isWithin(cwd, path)));
  const guards: Guard[] = [];
  for (const given of near.length > 0 ? near : contract.checks) {
    const control = await bench.probe(given, candidate.commit, "before mutation");
    const passing = control.tests.filter(hasPassed);
    if (control.outcome !== "finished" || passing.length === 0) continue;
    const timeout_seconds = Math.min(
      given.timeout_seconds,
      Math.ceil(PATIENCE.factor * control.seconds + PATIENCE.seconds),
    );
    const guard: Guard = { check: { ...given, timeout_seconds }, passing, files: null };
    const all = unique(passing.map(({ file }) => file));
    if (all.length > 1 && !all.includes(null)) {
      const edits = subjects.map(({ path, text, mutants, tripwire }) => ({
        path,
        content: withTripwires(text, mutants, tripwire),
      }));
      const tripped = await bench.probe(
        guard.check,
        await repository.edit(candidate.commit, edits),
        "which tests reach the change",
      );
      const files = unique(lost(guard, tripped).flatMap(({ file }) => file ?? []));
      if (files.length > 0 && files.length < all.length && (await standsAlone(inquiry, { ...guard, files })))
        guard.files = files;
    }
    guards.push(guard);
  }
  return guards;
}

/** Tests that need others to run first would fail on every mutant, and seem to kill them all. */
async function standsAlone({ bench, candidate }: Inquiry, guard: Guard): Promise<boolean> {
  const run = await bench.probe(guard.check, candidate.commit, "the tests that reach the change", {
    files: guard.files,
  });
  return lost(guard, run).length === 0;
}

function lost({ passing, files }: Guard, run: TestRun): TestResult[] {
  const now = byId(run);
  return passing.filter(
    ({ id, file }) => (files === null || files.includes(file ?? "")) && now.get(id)?.status !== "passed",
  );
}

/** Null where the tests could not run, which is neither a kill nor a survival. */
export async function isKilled(
  inquiry: Inquiry,
  guards: readonly Guard[],
  mutant: Mutant,
  text: string,
  purpose: string,
): Promise<boolean | null> {
  const { bench, candidate, repository } = inquiry;
  const commit = await repository.edit(candidate.commit, [{ path: mutant.path, content: applied(text, mutant) }]);
  for (const guard of guards) {
    const run = await bench.probe(guard.check, commit, purpose, { files: guard.files });
    if (run.outcome === "tool_missing" || run.outcome === "setup_failed") return null;
    if (lost(guard, run).length > 0) return true;
  }
  return false;
}
