import type { Check } from "../../core/contract.js";
import type { BaseReport, Difference, Judge } from "../../core/ports/judge.js";
import { isBlocking } from "../../core/verdict/finding.js";
import { isIsolated } from "../background.js";
import { type ExecutorContext, failedSetup, TestExecutor } from "../test-executor.js";
import { type Baseline, baselineEvidence } from "./rules/baseline.js";
import { differencesIn } from "./rules/differences.js";
import { carriedGap } from "./rules/lacks.js";

/** A shorter baseline is worth waiting for, since it tells the agent what fails. */
const MIN_DEFERRED_SECONDS = 10;

/** Runs the checks on the base, as `Judge.checkBase` promises. */
export async function checkBase(
  context: ExecutorContext,
  { runsPlainly = false, mayDefer = false }: NonNullable<Parameters<Judge["checkBase"]>[1]>,
): Promise<BaseReport> {
  const { contract, workspaces } = context;
  const executor = new TestExecutor(context);
  const baselines: Baseline[] = [];
  for (const check of contract.checks)
    if (!mayDefer || !(await canWait(context, executor, check)))
      baselines.push({ check, run: await executor.baseline(check) });
  const differences: Difference[] = [];
  for (const { check, run } of baselines)
    differences.push(...differencesIn(check, run, runsPlainly ? await executor.runPlainly(check) : null));
  const isPartial = baselines.length < contract.checks.length;
  const evidence = isPartial && baselines.length === 0 ? {} : baselineEvidence(contract, baselines);
  // What stops a run is decided on the whole.
  if (isPartial && evidence.findings?.some(isBlocking)) return checkBase(context, { runsPlainly });
  return { ...evidence, differences, isPartial, not_checked: carriedGap((await workspaces.withheld()).carried) };
}

/** Whether a check's baseline is unlikely to show that no agent could help, and slow enough to be left for later. */
async function canWait(
  { contract, workspaces }: ExecutorContext,
  executor: TestExecutor,
  check: Check,
): Promise<boolean> {
  if (check.origin === "oracle" || !isIsolated(contract, check)) return false;
  if ((await executor.expectedSeconds(check)) < MIN_DEFERRED_SECONDS) return false;
  const setupFailure = await workspaces.use("check", contract.base, async () => null).catch(failedSetup);
  return setupFailure === null;
}
