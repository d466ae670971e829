import { touchedPaths } from "../../core/change.js";
import type { Check } from "../../core/contract.js";
import { declaresDependencies } from "../../core/file-kind.js";
import type { Finding } from "../../core/verdict/finding.js";
import { hasFailed, hasPassed, type TestResult, type TestRun } from "../../core/verdict/test-run.js";
import { filesOfTests, type TestsContext } from "./context.js";
import { type Failure, failureFinding, failuresAgainst } from "./rules/failures.js";
import { flakyFailure, RERUNS, usesRandomness } from "./rules/flakiness.js";
import { uninstalledDependency } from "./rules/run-faults.js";
import { outcomesIn, overlaid, testSourceOf } from "./rules/suite.js";
import { outlinesAt } from "./split-change.js";

export interface Blame {
  findings: Finding[];
  /** The baseline, with whatever was run again in place of what was cached. */
  baseline: TestRun;
}

/** What the candidate's failing tests come to, once each has been run again where that could change the answer. */
export async function blameFailures(
  context: TestsContext,
  check: Check,
  cached: TestRun,
  run: TestRun,
): Promise<Blame> {
  const missing = await dependencyNotInstalled(context, check, failuresAgainst(cached, run));
  if (missing) return { findings: [missing], baseline: cached };
  if (check.origin === "oracle")
    return {
      findings: failuresAgainst(cached, run).map((failure) => failureFinding(check, failure)),
      baseline: cached,
    };

  const baseline = cached.cached ? await refreshed(context, check, cached, run) : cached;
  const failures = failuresAgainst(baseline, run);
  const suspects = failures.filter(({ test, before }) => test.kind !== "load" && !(before && hasFailed(before)));
  const flaky = await rerunUntil(
    context,
    check,
    context.candidate.commit,
    "candidate again",
    suspects.map(({ test }) => test),
    "passed",
    RERUNS.failure,
  );

  const random = await usingRandomness(context, suspects);
  const old = suspects.flatMap(({ test, before }) => (before && (flaky.has(test) || random.has(test)) ? [before] : []));
  const flakyBefore = await rerunUntil(
    context,
    check,
    context.contract.base,
    "baseline again",
    old,
    "failed",
    RERUNS.flakyAtBase,
  );
  const findings = failures.map((failure) => {
    const wasFlaky = failure.before !== undefined && flakyBefore.has(failure.before);
    return wasFlaky || flaky.has(failure.test)
      ? flakyFailure(check, failure.test, wasFlaky)
      : failureFinding(check, failure);
  });
  return { findings, baseline };
}

/** A cached baseline may date from a day when a service was down, or up. */
async function refreshed(
  { executor, contract }: TestsContext,
  check: Check,
  cached: TestRun,
  run: TestRun,
): Promise<TestRun> {
  const now = outcomesIn(run);
  const newlySkipped = cached.tests.filter((test) => hasPassed(test) && now(test).is === "skipped");
  const known = [...failuresAgainst(cached, run).flatMap(({ before }) => before ?? []), ...newlySkipped];
  if (known.length === 0) return cached;
  const files = filesOfTests(known);
  const fresh = files
    ? await executor.probe(check, contract.base, "baseline again", { files })
    : await executor.baseline(check, { fresh: true });
  return fresh.outcome === "finished" ? overlaid(cached, fresh, files) : cached;
}

/** Those of the tests that give `outcome` in any of a few more runs. */
export async function rerunUntil(
  { executor }: TestsContext,
  check: Check,
  commit: string,
  purpose: string,
  tests: readonly TestResult[],
  outcome: "passed" | "failed",
  times: number,
): Promise<Set<TestResult>> {
  const seen = new Set<TestResult>();
  for (let left = tests, round = 0; round < times && left.length > 0; round++) {
    const files = filesOfTests(left);
    const run = files
      ? await executor.probe(check, commit, purpose, { files })
      : await executor.whole(check, commit, purpose);
    const outcomeOf = outcomesIn(run);
    // A runner's own failure is fixed by its absence.
    const outcomeNow = (test: TestResult): string =>
      test.kind === "exit" && run.outcome === "finished" && !run.tests.some(hasFailed) ? "passed" : outcomeOf(test).is;
    for (const test of left) if (outcomeNow(test) === outcome) seen.add(test);
    left = left.filter((test) => !seen.has(test));
  }
  return seen;
}

const MAX_FILES_READ = 20;

async function usingRandomness(
  { split, contract }: TestsContext,
  failures: readonly Failure[],
): Promise<Set<TestResult>> {
  const files = (filesOfTests(failures.map(({ test }) => test)) ?? []).slice(0, MAX_FILES_READ);
  const outlines = await outlinesAt(split, contract.base, files);
  return new Set(
    failures.flatMap(({ test, before }) =>
      before && usesRandomness(testSourceOf(before, { outlines })?.names ?? []) ? [test] : [],
    ),
  );
}

async function dependencyNotInstalled(
  { contract, candidate, repository }: TestsContext,
  check: Check,
  failures: readonly Failure[],
): Promise<Finding | null> {
  const manifests = touchedPaths(candidate.changes).filter(declaresDependencies);
  if (failures.length === 0 || manifests.length === 0 || contract.environment.setup !== null) return null;
  const textAt = async (commit: string): Promise<string> =>
    (await Promise.all(manifests.map((path) => repository.read(commit, path)))).join("\n");
  return uninstalledDependency(
    check,
    failures.map(({ test }) => test),
    await textAt(contract.base),
    await textAt(candidate.commit),
  );
}
