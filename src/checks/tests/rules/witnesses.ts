import type { Check, Contract } from "../../../core/contract.js";
import type { TestSource } from "../../../core/outline.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import { byId, hasFailed, hasPassed, type TestResult, type TestRun } from "../../../core/verdict/test-run.js";
import { type Evidence, isBlocked } from "../../../core/verdict/verdict.js";
import { missingIn } from "./api-change.js";
import type { TestComparison } from "./comparison.js";
import { groupsOf, outcomesIn } from "./suite.js";

/** A test that is red on the old code and green on the new, under the same tests and harness. */
export interface WitnessRun {
  check: Check;
  test: TestResult;
  source: TestSource | undefined;
  /** How it failed on the old code. */
  failure: TestResult;
  /** It failed there only because an API was missing. */
  weak: boolean;
}

/** Those that failed on behaviour come first. */
export function witnessesIn({
  check,
  baseline,
  candidate,
  newTests,
  api,
}: Pick<TestComparison, "check" | "baseline" | "candidate" | "newTests" | "api">): WitnessRun[] {
  const [onOldCode, atBase] = [outcomesIn(newTests), outcomesIn(baseline.run)];
  const found = groupsOf(candidate).flatMap(({ source, results }) =>
    results.filter(hasPassed).flatMap((test): WitnessRun[] => {
      // It was red for want of something in the workspace, and not because of the code.
      if (atBase(test).result?.lack?.isCertain) return [];
      const { is, result: failure } = onOldCode(test);
      return is === "failed" || is === "blocked" ? [{ check, test, source, failure, weak: is === "blocked" }] : [];
    }),
  );
  // Where a whole file does not load on the old code, the tests that use the new API are the reason.
  const usesNewApi = ({ source }: WitnessRun): boolean => missingIn(api.added, source?.names ?? []) !== undefined;
  const explained = new Set(
    found.filter((witness) => witness.failure.kind === "load" && usesNewApi(witness)).map(({ failure }) => failure),
  );
  return found
    .filter((witness) => !explained.has(witness.failure) || usesNewApi(witness))
    .sort((a, b) => Number(a.weak) - Number(b.weak));
}

/** Whether a witness is a test that was red in the baseline, as a flaky one may have been. */
export function mayBeGreenByChance(pass: { baseline: TestRun; witnesses: readonly WitnessRun[] }): boolean {
  const atBase = outcomesIn(pass.baseline);
  return pass.witnesses.some(({ test }) => test.kind === "test" && atBase(test).is === "failed");
}

/** What the candidate's run will probably give: each test passes that fails on the old code and did not fail on the base. */
export function withNewFailuresFixed(onOldCode: TestRun, baseline: TestRun): TestRun {
  const before = byId(baseline);
  const isFixed = (test: TestResult): boolean =>
    test.kind === "test" && hasFailed(test) && before.get(test.id)?.status !== "failed";
  return { ...onOldCode, tests: onOldCode.tests.map((test) => (isFixed(test) ? { ...test, status: "passed" } : test)) };
}

export function noWitness(): Finding {
  return finding("no-witness", "No test fails on the old code and passes on the new, so nothing shows the fix.", {
    hint: "Add a test that calls the real code, and fails without the change.",
  });
}

/** A goal may be no fix at all. This is said after every other check, so that it is known to be all that is missing. */
export function missingWitness({ intent_is_assumed }: Contract, evidence: Evidence): Finding[] {
  if (!intent_is_assumed || isBlocked(evidence) || evidence.witnesses?.length) return [];
  // A test that still fails may be the very one to fix.
  if (evidence.checks?.some(({ tests }) => tests?.failed)) return [noWitness()];
  const message = "Only a witness is missing: no test fails on the old code and passes on the new.";
  const hint =
    "If the goal is no fix, approve it with --reason, and give such goals --intent change. If it is one, ask for a test with `cbc revise`.";
  return [finding("no-witness", message, { effect: "unproven_operator", hint })];
}
