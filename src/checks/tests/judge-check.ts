import type { Check } from "../../core/contract.js";
import { blocks, type Finding } from "../../core/verdict/finding.js";
import { summarise, type TestRun } from "../../core/verdict/test-run.js";
import type { CheckSummary, Evidence } from "../../core/verdict/verdict.js";
import { projectAt, runnerOf } from "../../runners/detect.js";
import { exitCode } from "../../runners/exit-code.js";
import { isAffected } from "../scope/rules/scope.js";
import { blameFailures } from "./blame.js";
import { compareTests } from "./compare.js";
import type { PassedCheck, TestsContext } from "./context.js";
import { firstRuns } from "./first-runs.js";
import { gapsIn, nothingPassed, runFault, runnerChanged, showsAnything } from "./rules/run-faults.js";
import { failsOnlyWhenWatched } from "./watching.js";

export interface JudgedCheck {
  evidence: Evidence;
  pass?: PassedCheck;
  /** Why a detected check was skipped. It counts only if the others leave something unproven. */
  skipReason?: Finding;
}

export async function judgeCheck(context: TestsContext, check: Check): Promise<JudgedCheck> {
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
  const runner = await newRunner(context, check);
  if (runner)
    return { evidence: { checks: [{ ...skipped, status: "not_run" }], findings: [runnerChanged(check, runner)] } };

  const runs = await firstRuns(context, check);
  if ("refuted" in runs) return { evidence: runs.refuted };
  return judgeRun(context, check, runs.cached, runs.run);
}

async function judgeRun(context: TestsContext, check: Check, cached: TestRun, run: TestRun): Promise<JudgedCheck> {
  const { contract, executor, candidate } = context;
  const skipped = skippedSummary(check);
  const summary = summarise(check.name, run);
  const stop = (fault: Finding, earlier: Finding[] = []): JudgedCheck => {
    const isSetupProblem = fault.effect === "unproven_operator" || fault.rule === "no-witness";
    const isOptional = check.origin === "detected" && !showsAnything(cached) && isSetupProblem;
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
  if (fault) return stop(fault);

  const blame = await blameFailures(context, check, cached, run);
  if (await failsOnlyWhenWatched(context, check, { ...blame, run }))
    return judgeRun(context, check, cached, await executor.whole(check, candidate.commit, "candidate, not watched"));
  if (blame.findings.some(blocks)) return { evidence: { checks: [summary], findings: blame.findings } };
  if (!showsAnything(run) && !showsAnything(blame.baseline))
    return stop(nothingPassed(check, run, contract.intent), blame.findings);

  const compared = await compareTests(context, check, blame.baseline, run);
  const findings = [...blame.findings, ...compared.findings];
  if (findings.some(blocks)) return { evidence: { checks: [{ ...summary, status: "failed" }], findings } };
  if (!showsAnything(run)) return stop(nothingPassed(check, run, contract.intent), findings);
  return {
    evidence: {
      checks: [{ ...summary, status: "passed" }],
      findings,
      not_checked: gapsIn(check, blame.baseline, run),
    },
    pass: compared.pass,
  };
}

function skippedSummary({ name }: Check): CheckSummary {
  return { name, status: "skipped", duration_seconds: 0, tests: null };
}

/** The other test runner that the candidate's scripts start in place of the base's. */
async function newRunner(
  { split, repository, contract, candidate }: TestsContext,
  check: Check,
): Promise<string | null> {
  if (split.harness.length === 0 || check.origin !== "detected") return null;
  const [before, after] = await Promise.all(
    [contract.base, candidate.commit].map(async (commit) => runnerOf(await projectAt(repository, commit), check)),
  );
  return after && before !== after && after !== exitCode ? after.name : null;
}
