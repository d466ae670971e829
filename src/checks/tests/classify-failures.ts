import { touchedPaths } from "../../core/change.js";
import type { Check } from "../../core/contract.js";
import { declaresDependencies } from "../../core/file-kind.js";
import { isEnvFile } from "../../core/secrets/scan.js";
import type { Finding } from "../../core/verdict/finding.js";
import { hasFailed, type TestResult, type TestRun } from "../../core/verdict/test-run.js";
import { PURPOSES, type TestsContext } from "./context.js";
import { type AboutRun, findFlaky } from "./flaky-failures.js";
import { recordReach } from "./reach-record.js";
import { rerunUntil } from "./reruns.js";
import { type Failure, failureFinding, failuresAgainst } from "./rules/failures.js";
import { doubtfulOldFailures, findingAfterReruns, RERUNS } from "./rules/flakiness.js";
import { blockedFindings, excuseFor } from "./rules/lacks.js";
import { isLong } from "./rules/likely-failures.js";
import { uninstalledDependency } from "./rules/run-faults.js";
import { staleIn } from "./rules/stale-results.js";
import { expectOnBase, passAloneOnBase, refreshBaseline } from "./stale-baseline.js";

export interface ClassifiedFailures {
  findings: Finding[];
  /** The baseline, with whatever was run again in place of what was cached. */
  baseline: TestRun;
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
  about: AboutRun,
): Promise<ClassifiedFailures> {
  if (check.origin === "oracle")
    return {
      findings: failuresAgainst(baseRun, run).map((failure) => failureFinding(check, failure)),
      baseline: baseRun,
    };

  // In a long suite, the other tests of their files may take most of the time.
  const isNarrowed = isLong(run, false);
  const passingAgain = (tests: readonly TestResult[]): Promise<Set<TestResult>> =>
    rerunUntil(context, check, "passed", tests, {
      commit: context.candidate.commit,
      purpose: PURPOSES.candidateAgain,
      times: RERUNS.failure,
      scope: isNarrowed ? "tests" : "files",
    });

  // The candidate comes first, since its workspace is built and warm, and the base's run would take that.
  const likely = suspectsAmong(failuresAgainst(baseRun, run)).map(({ test }) => test);
  const reruns = passingAgain(likely);
  await context.executor.launches.next(reruns);
  const stale = staleIn(baseRun, run, isNarrowed);
  expectOnBase(context, check, stale);

  const passedFirst = await reruns;
  // To pass alone on the base says something only of a test that fails alone on the candidate.
  const stillStands = passedFirst.size === 0 && (await passAloneOnBase(context, check, stale));
  const { baseline, failed } = stillStands
    ? { baseline: baseRun, failed: [] }
    : await refreshBaseline(context, check, baseRun, stale, about.extent);
  const failures = failuresAgainst(baseline, run);
  const suspects = suspectsAmong(failures);
  const suspected = suspects.map(({ test }) => test);
  const passedLater = await passingAgain(suspected.filter((test) => !likely.includes(test)));
  const passed = new Set(suspected.filter((test) => passedFirst.has(test) || passedLater.has(test)));

  const steady = likely.filter((test) => !passedFirst.has(test));
  // In a part of the suite, a test may fail on the base only for want of the others.
  const old = about.extent === "whole" ? doubtfulOldFailures(failures, steady) : [];
  const unconfirmed = [...about.unconfirmed, ...failed];
  const flakinessOf = await findFlaky(context, check, run, {
    ...about,
    unconfirmed,
    isNarrowed,
    suspects,
    passed,
    old,
  });
  const broken = suspected.filter((test) => !passed.has(test));
  await recordReach(context, check, broken);
  return { findings: failures.map((one) => findingAfterReruns(check, one, flakinessOf(one.test))), baseline };
}

/** The failures that another run could clear the change of. */
function suspectsAmong(failures: readonly Failure[]): Failure[] {
  return failures.filter(({ test, before }) => test.kind !== "load" && !(before && hasFailed(before)));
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
