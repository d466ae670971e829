import type { Check } from "../../core/contract.js";
import { type Finding, isBlocking } from "../../core/verdict/finding.js";
import { summarise, type TestRun } from "../../core/verdict/test-run.js";
import type { CheckSummary, Evidence } from "../../core/verdict/verdict.js";
import { projectAt, runnerOf } from "../../runners/detect.js";
import { exitCode } from "../../runners/exit-code.js";
import { isAffected } from "../scope/rules/scope.js";
import { type CandidateRun, runBaseAndCandidate } from "./base-and-candidate.js";
import { classifyFailures } from "./classify-failures.js";
import { compareTests } from "./compare.js";
import type { PassedCheck, TestsContext } from "./context.js";
import { recordReach } from "./reach-record.js";
import { failuresAgainst } from "./rules/failures.js";
import { type BlockedTest, blockedAmong, blockedFindings, isBroken } from "./rules/lacks.js";
import {
  cutOff,
  failThroughout,
  hasPassingTest,
  notCheckedIn,
  nothingPassed,
  runFault,
  runnerChanged,
} from "./rules/run-faults.js";
import { failsOnlyWhenWatched } from "./watching.js";

export interface TestCommandResult {
  evidence: Evidence;
  pass?: PassedCheck;
  /** Why a detected check was skipped. It counts only if the others leave something unproven. */
  skipReason?: Finding;
  /** The tests that fail on both sides for want of something. */
  blocked?: BlockedTest[];
}

export async function evaluateTestCommand(
  context: TestsContext,
  check: Check,
  unaffected: readonly Check[],
): Promise<TestCommandResult> {
  const { contract, split } = context;
  const skipped = skippedSummary(check);
  if (!isAffected(check, contract, split.affected)) {
    return {
      evidence: {
        checks: [skipped],
        not_checked: [`The check "${check.name}": the change touches none of its paths.`],
      },
    };
  }
  if (unaffected.includes(check))
    return {
      evidence: { checks: [skipped], not_checked: [`The check "${check.name}": its package uses none that changed.`] },
    };
  const runner = await changedRunnerName(context, check);
  if (runner)
    return { evidence: { checks: [{ ...skipped, status: "not_run" }], findings: [runnerChanged(check, runner)] } };

  const runs = await runBaseAndCandidate(context, check);
  if ("refuted" in runs) return { evidence: runs.refuted };
  return evaluateRun(context, check, runs.baseRun, runs);
}

async function evaluateRun(
  context: TestsContext,
  check: Check,
  baseRun: TestRun,
  { run, unconfirmed }: CandidateRun,
): Promise<TestCommandResult> {
  const { contract, executor, candidate } = context;
  const skipped = skippedSummary(check);
  const summary = summarise(check.name, run);
  const resultForFault = (fault: Finding, earlier: Finding[] = []): TestCommandResult => {
    const isSetupProblem = fault.effect === "unproven_operator" || fault.rule === "no-witness";
    const isOptional = check.origin === "detected" && !hasPassingTest(baseRun) && isSetupProblem;
    if (isOptional) return { evidence: { checks: [skipped], not_checked: [fault.message] }, skipReason: fault };
    if (fault.rule === "no-witness") return { evidence: { checks: [summary], findings: [...earlier, fault] } };
    return {
      evidence: {
        checks: [{ ...summary, status: run.outcome === "timed_out" ? "timed_out" : "not_run" }],
        findings: [...earlier, fault],
      },
    };
  };
  const fault = runFault(check, run);
  if (fault) return resultForFault(fault);

  const classified = await classifyFailures(context, check, baseRun, run, { unconfirmed });
  const isMoot = failThroughout(check, classified.baseline, run);
  const failures = {
    ...classified,
    findings: classified.findings.filter(({ rule }) => !isMoot || rule !== "new-test-fails"),
  };
  if (await failsOnlyWhenWatched(context, check, { ...failures, run }))
    return evaluateRun(context, check, baseRun, {
      run: await executor.runAll(check, candidate.commit, "candidate, not watched"),
      unconfirmed,
    });
  if (failures.findings.some(isBlocking)) return { evidence: { checks: [summary], findings: failures.findings } };
  const areAllOld = failures.findings.length > 0 && failures.findings.every(({ rule }) => rule === "old-failure");
  if (areAllOld && !isBroken(failures.baseline)) await executor.keepWithOldFailures(check, candidate.commit, run);
  const blocked = blockedAmong(check, failuresAgainst(failures.baseline, run));
  if (!hasPassingTest(run) && !hasPassingTest(failures.baseline)) {
    const [lack] = blockedFindings(blocked.filter((one) => one.lack.isCertain));
    const result = resultForFault(lack ?? nothingPassed(check, run, contract.intent), failures.findings);
    // What is lacking is said with the blocked tests, and with its remedy.
    return result.skipReason ? { ...result, ...(lack && { evidence: { checks: [skipped] } }), blocked } : result;
  }

  const compared = await compareTests(context, check, failures.baseline, run);
  const findings = [...failures.findings, ...compared.findings];
  if (findings.some(isBlocking)) return { evidence: { checks: [{ ...summary, status: "failed" }], findings } };
  if (!hasPassingTest(run)) return resultForFault(nothingPassed(check, run, contract.intent), findings);
  if (run.isCutOff) return resultForFault(cutOff(check, run), findings);
  const witnesses = compared.pass.witnesses.map(({ test }) => test);
  await recordReach(context, check, witnesses);
  return {
    evidence: {
      checks: [{ ...summary, status: "passed" }],
      findings,
      not_checked: notCheckedIn(check, failures.baseline, run),
    },
    pass: compared.pass,
    blocked,
  };
}

function skippedSummary({ name }: Check): CheckSummary {
  return { name, status: "skipped", duration_seconds: 0, tests: null };
}

/** The other test runner that the candidate's scripts start in place of the base's. */
async function changedRunnerName(
  { split, repository, contract, candidate }: TestsContext,
  check: Check,
): Promise<string | null> {
  if (split.harness.length === 0 || check.origin !== "detected") return null;
  const [before, after] = await Promise.all(
    [contract.base, candidate.commit].map(async (commit) => runnerOf(await projectAt(repository, commit), check)),
  );
  return after && before !== after && after !== exitCode ? after.name : null;
}
