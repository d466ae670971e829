import type { Check } from "../../../core/contract.js";
import { isWithin, relativeTo } from "../../../core/paths.js";
import { finding } from "../../../core/verdict/finding.js";
import { hasFailed, hasPassed, type TestResult } from "../../../core/verdict/test-run.js";
import type { CheckSummary } from "../../../core/verdict/verdict.js";
import { languageOf } from "../../../languages/registry.js";
import { exitCode } from "../../../runners/exit-code.js";
import { runnerNamed } from "../../../runners/registry.js";
import { quote } from "../../../system/process/shell.js";
import type { PassedCheck, TestsContext } from "../context.js";
import { CLEAR, clearUnless, found, type ProbeResult } from "./probe.js";

/** Runs the tests that no agent has seen. The findings go to the agent, so they say only that one failed. */
export async function probeHoldout(context: TestsContext, passes: readonly PassedCheck[]): Promise<ProbeResult> {
  const { holdout } = context.contract;
  if (holdout.length === 0) return CLEAR;
  const startedMs = performance.now();
  const writes = new Map(
    await Promise.all(holdout.map(async ({ path, blob }) => [path, await context.readBlob(blob)] as const)),
  );
  const results = [];
  for (const { path } of holdout) results.push(await resultsOf(context, passes, path, writes));

  const failed = results.some((tests) => tests.some(hasFailed));
  const ran = results.every((tests) => tests.some(hasPassed));
  const summary = { name: "holdout", duration_seconds: Math.round(performance.now() - startedMs) / 1000, tests: null };
  const checks: CheckSummary[] = [{ ...summary, status: failed ? "failed" : ran ? "passed" : "not_run" }];
  if (failed) {
    const hint =
      "The goal is wider than the tests that you can see. Look for the cases that your change does not handle.";
    return { ...found(finding("holdout-fails", "A held-out test fails.", { hint })), evidence: { checks } };
  }
  if (ran) return { ...CLEAR, evidence: { checks } };
  // The operator asked for these tests, so unlike the other probes this one blocks when it cannot run.
  const hint = "Name each held-out file so that the project's test runner collects it.";
  return {
    ...clearUnless("Whether the held-out tests pass", ["a file of them gave no result"]),
    evidence: { checks, findings: [finding("check-not-run", "A held-out test file gave no result.", { hint })] },
  };
}

async function resultsOf(
  { executor, candidate }: TestsContext,
  passes: readonly PassedCheck[],
  path: string,
  writes: ReadonlyMap<string, string>,
): Promise<TestResult[]> {
  const checks = passes.map(({ check }) => check).filter(({ cwd }) => isWithin(cwd, path));
  const interpreter = languageOf(path)?.interpreter?.command;
  // A check may name its own files, and so never look at this one.
  const direct = checks.flatMap((check): Check[] => {
    const file = relativeTo(check.cwd, path);
    const command = runnerNamed(check.runner).commandFor?.([file]);
    if (command) return [{ ...check, command }];
    const isPlainScript = !/^\s*(def test|(it|test|describe)\()/m.test(writes.get(path) ?? "");
    return isPlainScript && interpreter
      ? [{ ...check, runner: exitCode.name, command: `${interpreter} ${quote(file)}` }]
      : [];
  });
  for (const check of [...checks.filter(({ runner }) => runnerNamed(runner) !== exitCode), ...direct]) {
    const run = await executor.runTests(check, candidate.commit, "held-out tests", { files: [path], writes });
    const results = run.tests.filter(
      ({ file, kind }) => file === path || (kind !== "test" && isWithin(file ?? "", path)),
    );
    if (run.outcome === "timed_out") return [{ id: path, kind: "load", status: "failed", file: path, titles: [] }];
    if (results.length > 0) return results;
  }
  return [];
}
