import { touchedPaths } from "../change.js";
import { matcher } from "../paths.js";
import type { RunState } from "../run/run-state.js";
import { newProblemIn } from "../run/without-uncommitted.js";
import type { Verification } from "../verdict/verdict.js";
import type { TestId } from "./facts.js";

/** The tests that a person may add to the run's change: those that it passes, in files that it may have and has not touched. */
export function testsToKeep({ attempts, contract, challenge, delivery }: RunState): TestId[] {
  const { candidate, challenge: outcome } = attempts.at(-1) ?? {};
  if (!candidate || !outcome || challenge.kept || delivery || contract.advisory) return [];
  const touched = touchedPaths(candidate.changes);
  const isInScope = contract.allowed_files.length > 0 ? matcher(contract.allowed_files) : () => true;
  return outcome.results
    .filter(({ path, passed }) => passed && isInScope(path) && !touched.includes(path))
    .map(({ path, name }) => ({ path, name }));
}

/** What is wrong with the change now that it has them, or null. They have run, even if no check's arguments name them. */
export function problemOfKeeping(now: Verification, accepted: Verification): string | null {
  return newProblemIn({ ...now, findings: now.findings.filter(({ rule }) => rule !== "test-not-run") }, accepted);
}
