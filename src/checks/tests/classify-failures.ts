import { touchedPaths } from "../../core/change.js";
import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { declaresDependencies } from "../../core/file-kind.js";
import { isEnvFile } from "../../core/secrets/scan.js";
import type { Finding } from "../../core/verdict/finding.js";
import { hasFailed, hasPassed, type TestResult, type TestRun } from "../../core/verdict/test-run.js";
import type { Extent } from "../background.js";
import type { TestExecutor } from "../test-executor.js";
import { filesOfTests, PURPOSES, type TestsContext } from "./context.js";
import { recordReach } from "./reach-record.js";
import { byTurnsOnBase, givingOnBase, rerunUntil } from "./reruns.js";
import { type Failure, failureFinding, failuresAgainst } from "./rules/failures.js";
import { flakyFailure, onceUnconfirmed, RERUNS, usesRandomness } from "./rules/flakiness.js";
import { blockedFindings, excuseFor } from "./rules/lacks.js";
import { isLong } from "./rules/likely-failures.js";
import { contradicts, isPartial } from "./rules/order.js";
import { uninstalledDependency } from "./rules/run-faults.js";
import { outcomesIn, overlaid, testSourceOf } from "./rules/suite.js";
import { outlinesAt } from "./split-change.js";

export interface ClassifiedFailures {
  findings: Finding[];
  /** The baseline, with whatever was run again in place of what was cached. */
  baseline: TestRun;
}

interface AboutRun {
  /** How much of the check it covers. A run of a few files never overrules a whole one. */
  extent: Extent;
  /** The tests that failed in an earlier run of the candidate, and whose reruns showed no regression. */
  unconfirmed: readonly TestResult[];
}

/** Sorts the candidate's failing tests into new, old and flaky ones, with reruns where those could change the answer. */
export async function classifyFailures(
  context: TestsContext,
  check: Check,
  baseRun: TestRun,
  run: TestRun,
  { extent = "whole", unconfirmed = [] }: Partial<AboutRun>,
): Promise<ClassifiedFailures> {
  const missing = await dependencyNotInstalled(context, check, failuresAgainst(baseRun, run));
  if (missing) return { findings: [missing], baseline: baseRun };
  const explained = await withEnvFilesTried(context, check, baseRun, run);
  const excused = failuresAgainst(baseRun, explained).flatMap((failure) => {
    const lack = excuseFor(check, failure, baseRun);
    return lack ? [{ check, test: failure.test, lack }] : [];
  });
  const tests = explained.tests.filter((test) => !excused.some((one) => one.test === test));
  const blamed = await blameFailures(context, check, baseRun, { ...explained, tests }, { extent, unconfirmed });
  return { ...blamed, findings: [...blockedFindings(excused), ...blamed.findings] };
}

/** The user's own change may be the first to need their env file. Any other ignored file it must commit. */
async function withEnvFilesTried(
  { workspaces, executor, candidate }: TestsContext,
  check: Check,
  baseRun: TestRun,
  run: TestRun,
): Promise<TestRun> {
  const fresh = failuresAgainst(baseRun, run).flatMap(({ test, before }) => (before && hasFailed(before) ? [] : test));
  const { files, isOwnChange } = await workspaces.withheld();
  return executor.tryFiles(check, candidate.commit, run, fresh, isOwnChange ? files.filter(isEnvFile) : []);
}

async function blameFailures(
  context: TestsContext,
  check: Check,
  baseRun: TestRun,
  run: TestRun,
  { extent, unconfirmed }: AboutRun,
): Promise<ClassifiedFailures> {
  if (check.origin === "oracle")
    return {
      findings: failuresAgainst(baseRun, run).map((failure) => failureFinding(check, failure)),
      baseline: baseRun,
    };

  // In a long suite, the other tests of their files may take most of the time.
  const isNarrowed = isLong(run, false);
  const executorFor = (tests: readonly TestResult[]): TestExecutor =>
    isNarrowed ? context.executor.narrowedTo(tests) : context.executor;
  const passingAgain = (tests: readonly TestResult[]): Promise<Set<TestResult>> => {
    const [own, { commit }] = [{ ...context, executor: executorFor(tests) }, context.candidate];
    return rerunUntil(own, check, commit, PURPOSES.candidateAgain, tests, "passed", RERUNS.failure);
  };

  // The candidate comes first, since its workspace is built and warm, and the base's run would take that.
  const likely = suspectsAmong(failuresAgainst(baseRun, run)).map(({ test }) => test);
  const reruns = passingAgain(likely);
  await context.executor.launches.next(reruns);
  const stale = staleIn(baseRun, run);
  const files = stale.length > 0 && filesOfTests(stale);
  if (files) context.executor.expect(check, context.contract.base, PURPOSES.baselineAgain, { files });

  const passed = await reruns;
  const baseline = stale.length > 0 ? await rerunStaleBaseline(context, check, baseRun, stale, extent) : baseRun;
  const failures = failuresAgainst(baseline, run);
  const suspects = suspectsAmong(failures);
  const suspected = suspects.map(({ test }) => test);
  const passedLater = await passingAgain(suspected.filter((test) => !likely.includes(test)));
  const flaky = new Set(suspected.filter((test) => passed.has(test) || passedLater.has(test)));

  const flakyBefore = await flakyOnBase(context, check, suspects, flaky, { extent, unconfirmed, isNarrowed });
  const wasFlaky = ({ before }: Failure): boolean => before !== undefined && flakyBefore.includes(before);

  // One that passes on its own may still fail every time after the others.
  let steady = failures
    .filter((failure) => flaky.has(failure.test) && !wasFlaky(failure))
    .flatMap(({ test }) => (extent === "whole" && (isNarrowed || isPartial(filesOfTests([test]), run)) ? test : []));
  for (let round = 0; round < RERUNS.failure && steady.length > 0; round++) {
    const outcomeOf = outcomesIn(
      await context.executor.runTests(check, context.candidate.commit, PURPOSES.candidateAgain),
    );
    steady = steady.filter((test) => outcomeOf(test).result?.status === "failed");
  }
  const broken = suspected.filter((test) => !flaky.has(test));
  await recordReach(context, check, broken);
  const findings = failures.map((failure) =>
    wasFlaky(failure) || (flaky.has(failure.test) && !steady.includes(failure.test))
      ? flakyFailure(check, failure.test, wasFlaky(failure))
      : failureFinding(check, failure),
  );
  return { findings, baseline };
}

/** The base's results for those suspects that pass and fail by turns there. `flaky` do so on the candidate. */
async function flakyOnBase(
  context: TestsContext,
  check: Check,
  suspects: readonly Failure[],
  flaky: ReadonlySet<TestResult>,
  { extent, unconfirmed, isNarrowed }: AboutRun & { isNarrowed: boolean },
): Promise<TestResult[]> {
  const steady = suspects.filter(({ test }) => !flaky.has(test));
  const mayBeFlaky = unique([...onceUnconfirmed(steady, unconfirmed), ...(await usingRandomness(context, steady))]);
  // Of a part, only what fails every time is asked.
  if (extent === "part") return byTurnsOnBase(context, check, mayBeFlaky);
  // These failed without the rest of their files, so the base is first asked in the same quick way.
  const doubted = isNarrowed
    ? await givingOnBase({ ...context, executor: context.executor.narrowedTo(mayBeFlaky) }, check, "failed", mayBeFlaky)
    : mayBeFlaky;
  const flakyNow = suspects.flatMap(({ test, before }) => (before && flaky.has(test) ? before : []));
  return byTurnsOnBase(context, check, [...doubted, ...flakyNow]);
}

/** The failures that another run could clear the change of. */
function suspectsAmong(failures: readonly Failure[]): Failure[] {
  return failures.filter(({ test, before }) => test.kind !== "load" && !(before && hasFailed(before)));
}

/** What fails in a cached baseline will probably fail on the candidate too, and then be run again on the base. */
export function expectOldFailures({ executor, contract }: TestsContext, check: Check, baseRun: TestRun): void {
  const files = filesOfTests(baseRun.tests.filter(hasFailed));
  if (baseRun.cached && check.origin !== "oracle" && files?.length)
    executor.expect(check, contract.base, PURPOSES.baselineAgain, { files });
}

/** What to ask of the base again. A cached baseline may date from a day when a service was down, or up. */
function staleIn(baseRun: TestRun, run: TestRun): TestResult[] {
  if (!baseRun.cached) return [];
  const now = outcomesIn(run);
  const newlySkipped = baseRun.tests.filter((test) => hasPassed(test) && now(test).is === "skipped");
  const known = [...failuresAgainst(baseRun, run).flatMap(({ before }) => before ?? []), ...newlySkipped];
  return known.length > 0 ? [...known, ...run.tests.filter(({ kind }) => kind === "exit")] : [];
}

async function rerunStaleBaseline(
  { executor, contract }: TestsContext,
  check: Check,
  baseRun: TestRun,
  stale: readonly TestResult[],
  extent: Extent,
): Promise<TestRun> {
  const files = filesOfTests(stale);
  const part = files && (await executor.runTests(check, contract.base, PURPOSES.baselineAgain, { files }));
  const mayDependOnOthers = part && extent === "whole" && isPartial(files, baseRun) && contradicts(part, baseRun);
  if (part && !mayDependOnOthers) return part.outcome === "finished" ? overlaid(baseRun, part, files) : baseRun;
  const whole = await executor.baseline(check, { fresh: true });
  return whole.outcome === "finished" ? whole : baseRun;
}

const MAX_FILES_READ = 20;

/** The base's results for those of the tests that draw on chance or the clock. */
async function usingRandomness({ split, contract }: TestsContext, failures: readonly Failure[]): Promise<TestResult[]> {
  const files = (filesOfTests(failures.map(({ test }) => test)) ?? []).slice(0, MAX_FILES_READ);
  const outlines = await outlinesAt(split, contract.base, files);
  return failures.flatMap(({ before }) =>
    before && usesRandomness(testSourceOf(before, { outlines })?.names ?? []) ? [before] : [],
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
