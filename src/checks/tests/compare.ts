import { touchedPaths } from "../../core/change.js";
import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { isSource, kindOf } from "../../core/file-kind.js";
import { firstLine } from "../../core/text.js";
import { type Finding, isBlocking } from "../../core/verdict/finding.js";
import { byId, type TestRun } from "../../core/verdict/test-run.js";
import { type PassedCheck, PURPOSES, type TestsContext } from "./context.js";
import { crossRuns } from "./cross-runs.js";
import { byTurnsOnBase, rerunUntil } from "./reruns.js";
import type { TestComparison } from "./rules/comparison.js";
import { flakyFailure, mayFailByChance, RERUNS } from "./rules/flakiness.js";
import { runFault } from "./rules/run-faults.js";
import type { OutlinedRun } from "./rules/suite.js";
import { findingsFor } from "./rules/test-change-findings.js";
import { testChangesOf } from "./rules/test-changes.js";
import { witnessesIn } from "./rules/witnesses.js";
import { outlinesAt } from "./split-change.js";

const MAX_FILES_READ = 300;

/** Runs each side's tests on the other side's code, and finds what became of the old tests and which are witnesses. */
export async function compareTests(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  run: TestRun,
): Promise<{ findings: Finding[]; pass: PassedCheck }> {
  const { split, contract, candidate } = context;
  const [old, current] = [
    { run: baseline, commit: contract.base },
    { run, commit: candidate.commit },
  ];
  const movedTo = (file: string | null): string | null =>
    candidate.changes.find(({ old_path }) => old_path === file && file !== null)?.path ?? file;
  const movedFrom = (file: string): string => candidate.changes.find(({ path }) => path === file)?.old_path ?? file;
  const [oldTests, newTests] = await crossRuns(
    context,
    check,
    {
      purpose: PURPOSES.oldTests,
      commit: split.oldTestsOnNewCode,
      sameTests: old,
      sameCode: current,
      gap: split.api.gone,
      counterpartOf: (path) => movedTo(path) ?? path,
    },
    {
      purpose: PURPOSES.newTests,
      commit: split.newTestsOnOldCode,
      sameTests: current,
      sameCode: old,
      gap: split.api.added,
      counterpartOf: movedFrom,
    },
  );

  const files = unique([
    ...split.tests.filter(isSource),
    ...filesThatDiffer([baseline, run, oldTests.run, newTests.run]),
  ]).slice(0, MAX_FILES_READ);
  const comparison: TestComparison = {
    contract,
    check,
    baseline: await suiteAt(context, check, old, files),
    candidate: await suiteAt(context, check, current, files),
    oldTests: oldTests.run,
    newTests: asSeenOnOldCode(newTests.run),
    api: split.api,
    changedTests: new Set(split.tests),
    changedCode: new Set(touchedPaths(candidate.changes).filter((path) => kindOf(path) !== "test")),
    harnessChanged: split.harness.length > 0,
    movedTo,
    dataChange: await changedExpectation(context),
  };
  const pass = {
    check,
    baseline,
    candidate: comparison.candidate,
    witnesses: witnessesIn(comparison),
    onOldCode: newTests.commit,
  };
  // Where the old code hangs under the new tests, they are red there. Where the old tests cannot be run, we cannot know.
  const fault = oldTests.run === run ? null : runFault(check, oldTests.run);
  if (fault) return { findings: [{ ...fault, message: `With the tests as they were: ${fault.message}` }], pass };

  const changes = testChangesOf(comparison);
  const suspects = changes.filter(
    (change) =>
      "failure" in change &&
      change.failure.status === "failed" &&
      change.failure.kind !== "load" &&
      findingsFor(comparison, [change]).some(isBlocking),
  );
  const again = { commit: oldTests.commit, purpose: "old tests again", times: RERUNS.silenced };
  const suspected = suspects.map(({ test }) => test);
  const passedAgain = await rerunUntil(context, check, "passed", suspected, again);
  const steady = changes.filter(({ test }) => !passedAgain.has(test));
  const doubted = steady.flatMap((change) => (mayFailByChance(comparison, change) ? change.test : []));
  const flaky = await byTurnsOnBase(context, check, doubted);
  const certain = steady.filter(({ test }) => !flaky.includes(test));
  return {
    findings: [...findingsFor(comparison, certain), ...flaky.map((test) => flakyFailure(check, test, true))],
    pass,
  };
}

/** A run that hung counts as one in which nothing loaded. One that could not start says nothing at all. */
function asSeenOnOldCode(run: TestRun): TestRun {
  if (run.outcome !== "timed_out") return run;
  const message = "It did not end in time.";
  return { ...run, tests: [...run.tests, { id: "", kind: "load", status: "failed", file: null, titles: [], message }] };
}

function filesThatDiffer(runs: readonly TestRun[]): string[] {
  const results = runs.map(byId);
  return unique(
    runs.flatMap(({ tests }) =>
      tests.flatMap(({ id, status, file }) =>
        file !== null && results.some((other) => other.get(id)?.status !== status) ? [file] : [],
      ),
    ),
  );
}

async function suiteAt(
  { split }: TestsContext,
  check: Check,
  { run, commit }: { run: TestRun; commit: string },
  files: readonly string[],
): Promise<OutlinedRun> {
  const scripts = split.filesByCheck.get(check.name)?.scripts ?? [];
  const script = scripts.find((path) => split.tests.includes(path)) ?? scripts.at(-1);
  return {
    run,
    outlines: await outlinesAt(split, commit, files),
    script: script === undefined ? undefined : (await split.read(commit, script))?.asScript(),
  };
}

async function changedExpectation({
  split,
  repository,
  contract,
  candidate,
}: TestsContext): Promise<TestComparison["dataChange"]> {
  const paths = [...split.tests.toSorted((a, b) => Number(isSource(a)) - Number(isSource(b))), ...split.harness];
  for (const path of paths.slice(0, MAX_FILES_READ)) {
    const [before = [], after = []] = await Promise.all(
      [contract.base, candidate.commit].map(async (commit) => (await repository.read(commit, path))?.split("\n")),
    );
    const onlyIn = (ours: string[], theirs: Set<string>): string | undefined => ours.find((line) => !theirs.has(line));
    const [lost, gained] = [onlyIn(before, new Set(after)), onlyIn(after, new Set(before))];
    if (lost !== undefined && gained !== undefined)
      return { old_expectation: firstLine(lost), new_expectation: firstLine(gained) };
  }
  return {};
}
