import type { Check } from "../../core/contract.js";
import { blocks, type Finding } from "../../core/verdict/finding.js";
import { summarise } from "../../core/verdict/test-run.js";
import type { CheckSummary, Evidence } from "../../core/verdict/verdict.js";
import { projectAt, runnerOf } from "../../runners/detect.js";
import { exitCode } from "../../runners/exit-code.js";
import { isAffected } from "../scope/rules/scope.js";
import { chargesIn } from "./blame.js";
import { compare } from "./compare.js";
import type { Matter, Trial } from "./context.js";
import { firstRuns } from "./first-runs.js";
import { gapsIn, nothingPassed, runFault, runnerChanged, showsAnything } from "./rules/run-faults.js";

export interface Tried {
  evidence: Evidence;
  trial?: Trial;
  /** Why a detected check was passed over. It counts only if the others leave something unproven. */
  excuse?: Finding;
}

export async function tryCheck(matter: Matter, check: Check): Promise<Tried> {
  const { contract, candidate } = matter;
  const idle: CheckSummary = { name: check.name, status: "skipped", duration_seconds: 0, tests: null };
  if (!isAffected(check, contract, candidate.changes)) {
    return {
      evidence: { checks: [idle], not_checked: [`The check "${check.name}": the change touches none of its paths.`] },
    };
  }
  const successor = await newRunner(matter, check);
  if (successor)
    return { evidence: { checks: [{ ...idle, status: "not_run" }], findings: [runnerChanged(check, successor)] } };

  const runs = await firstRuns(matter, check);
  if ("refuted" in runs) return { evidence: runs.refuted };
  const { cached, run } = runs;
  const summary = summarise(check.name, run);
  const stop = (fault: Finding, earlier: Finding[] = []): Tried => {
    const isExcusable = fault.effect === "unproven_operator" || fault.rule === "no-witness";
    const isOptional = check.origin === "detected" && !showsAnything(cached) && isExcusable;
    if (isOptional) return { evidence: { checks: [idle], not_checked: [fault.message] }, excuse: fault };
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

  const charges = await chargesIn(matter, check, cached, run);
  if (charges.findings.some(blocks)) return { evidence: { checks: [summary], findings: charges.findings } };
  if (!showsAnything(run) && !showsAnything(charges.baseline))
    return stop(nothingPassed(check, run, contract.intent), charges.findings);

  const compared = await compare(matter, check, charges.baseline, run);
  const findings = [...charges.findings, ...compared.findings];
  if (findings.some(blocks)) return { evidence: { checks: [{ ...summary, status: "failed" }], findings } };
  if (!showsAnything(run)) return stop(nothingPassed(check, run, contract.intent), findings);
  return {
    evidence: {
      checks: [{ ...summary, status: "passed" }],
      findings,
      not_checked: gapsIn(check, charges.baseline, run),
    },
    trial: compared.trial,
  };
}

/** The other test runner that the candidate's scripts start in place of the base's. */
async function newRunner({ split, repository, contract, candidate }: Matter, check: Check): Promise<string | null> {
  if (split.harness.length === 0 || check.origin !== "detected") return null;
  const [before, after] = await Promise.all(
    [contract.base, candidate.commit].map(async (commit) => runnerOf(await projectAt(repository, commit), check)),
  );
  return after && before !== after && after !== exitCode ? after.name : null;
}
