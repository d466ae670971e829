import type { Check, Contract } from "../../../core/contract.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import { hasFailed, summarise, type TestRun } from "../../../core/verdict/test-run.js";
import type { Evidence } from "../../../core/verdict/verdict.js";
import { failsAtBase } from "./failures.js";
import { blockedFindings } from "./lacks.js";
import { hasPassingTest, noChecks, runFault } from "./run-faults.js";

export interface Baseline {
  check: Check;
  run: TestRun;
}

const MAX_FAILURES = 50;

/** What the base shows. A finding that blocks means that no agent could earn a pass, so none is called. */
export function baselineEvidence(contract: Contract, baselines: readonly Baseline[]): Evidence {
  const failures = baselines.flatMap(({ check, run }) =>
    run.tests.filter(hasFailed).map((test) => failsAtBase(check, test)),
  );
  return {
    checks: baselines.map(({ check, run }) => summarise(check.name, run)),
    findings: [...obstacles(contract, baselines), ...failures.slice(0, MAX_FAILURES)],
  };
}

function obstacles({ intent }: Contract, baselines: readonly Baseline[]): Finding[] {
  if (baselines.length === 0) return [noChecks()];
  // A check that hangs on the base may be just what the task is to fix.
  const unrunnable = baselines.filter(({ run }) => run.outcome === "tool_missing" || run.outcome === "setup_failed");
  const needed = unrunnable.filter(
    ({ check }) => check.origin !== "detected" || unrunnable.length === baselines.length,
  );
  if (needed.length > 0) return needed.flatMap(({ check, run }) => runFault(check, run) ?? []);

  // Whatever the agent wrote, it could not have a file that holds credentials, and would need some test to run.
  const nothingRuns = !baselines.some(({ run }) => hasPassingTest(run));
  const blocked = baselines.flatMap(({ check, run }) =>
    run.tests.flatMap(({ lack, ...test }) =>
      lack?.isCertain && (lack.kind === "credentials" || nothingRuns) ? [{ check, test, lack }] : [],
    ),
  );
  if (blocked.length > 0) return blockedFindings(blocked);

  const oracles = baselines.filter(({ check }) => check.origin === "oracle");
  const allPass = oracles.length > 0 && oracles.every(({ run }) => hasPassingTest(run) && !run.tests.some(hasFailed));
  if (intent !== "fix" || !allPass) return [];
  return [
    finding(
      "no-witness",
      "Every declared oracle passes already, so none of them can show a fix. No agent was called.",
      {
        effect: "unproven_operator",
        hint: "Declare a check that fails today; or declare none, so that the agent must write one; or use --intent change.",
      },
    ),
  ];
}
