import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "../../core/contract.js";
import { type Coverage, parseCoverage, record } from "../../core/coverage/formats.js";
import { placeReport } from "../../core/coverage/lines.js";
import { isTypesOnly } from "../../core/file-kind.js";
import { isWithin } from "../../core/paths.js";
import type { Workspace } from "../../core/ports/workspace.js";
import { hasPassed, type TestRun } from "../../core/verdict/test-run.js";
import { projectAt } from "../../runners/detect.js";
import { isStaticStep, readManifest } from "../../runners/package-scripts.js";
import { runnerNamed } from "../../runners/registry.js";
import { runCheck } from "../../runners/run.js";
import type { CoverageSetup, Project } from "../../runners/runner.js";
import { commandOf, expandScripts } from "../../runners/script-steps.js";
import { namesInFolder, readUntrusted } from "../../system/files.js";
import type { CheckContext } from "../check.js";
import { failedSetup } from "../test-executor.js";

export interface Measurement {
  coverage: Coverage;
  /** Whether coverage would have been seen for a file, had a test loaded it. */
  watches(path: string): boolean;
  /** Why a check gave no coverage, for each that gave none. */
  gaps: string[];
  log: string;
}

/** Runs the checks on a commit with their runners' own coverage. */
export async function measureCoverage(
  { repository, workspaces }: Pick<CheckContext, "repository" | "workspaces">,
  checks: readonly Check[],
  commit: string,
  signal: AbortSignal,
): Promise<Measurement> {
  const project = await projectAt(repository, commit);
  const coverage: Coverage = new Map();
  const watchers: ((path: string) => boolean)[] = [];
  const gaps: string[] = [];
  let log = "";
  for (const check of checks) {
    const { language, coverage: setup } = runnerNamed(check.runner);
    if (!language || !setup) {
      gaps.push(`"${check.name}" cannot be asked for coverage`);
      continue;
    }
    const { run, reports, transformed } = await workspaces
      .use("check", commit, (workspace) => measure(check, setup, project, workspace, signal))
      .catch((error: unknown): Measured => ({ run: failedSetup(error), reports: [], transformed: new Set() }));
    signal.throwIfAborted();
    log += run.log;
    if (run.outcome !== "finished" || !run.tests.some(hasPassed) || reports.length === 0) {
      const why = run.outcome === "timed_out" ? "it did not end in time" : (setup.remedy ?? "see that its tests run");
      gaps.push(`"${check.name}" gave no coverage: ${why}`);
      continue;
    }
    for (const report of reports) for (const [path, hits] of report) record(coverage, path, hits);
    watchers.push(
      (path) => isWithin(check.cwd, path) && language.files.test(path) && !isTypesOnly(path) && !transformed.has(path),
    );
  }
  return { coverage, gaps, log, watches: (path) => coverage.has(path) || watchers.some((watches) => watches(path)) };
}

interface Measured {
  run: TestRun;
  reports: Coverage[];
  transformed: Set<string>;
}

async function measure(
  check: Check,
  setup: CoverageSetup,
  project: Project,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<Measured> {
  const folder = join(workspace.scratch, "coverage");
  mkdirSync(folder);
  const runner = runnerNamed(check.runner);
  const steps = expandScripts(check.command, await readManifest(project, check.cwd))
    .filter((step) => !isStaticStep(step) || runner.recognises(step.words))
    .map((step) =>
      runner.recognises(step.words) ? { ...step, text: setup.step?.(step.text, folder) ?? step.text } : step,
    );
  const env = { ...check.env, ...setup.env?.(folder, workspace.root, check.env) };
  const run = await runCheck({
    check: { ...check, command: commandOf(steps), env },
    project,
    workspace,
    files: null,
    testsOnly: true,
    signal,
  });

  const reportFolder = join(folder, setup.subfolder ?? "");
  const reports = namesInFolder(reportFolder)
    .map((name) => readUntrusted(join(reportFolder, name)))
    .flatMap((text) => parseCoverage(text.replaceAll(`"${workspace.root}/`, '"/')) ?? [])
    .map((report) => placeReport(report, project.files, setup.isRelativeToCheck ? check.cwd : ""));
  if (reports.length > 0 || !setup.readRaw) return { run, reports, transformed: new Set() };
  const { coverage, transformed } = await setup.readRaw(folder, workspace.root, project);
  return { run, reports: coverage.size > 0 ? [coverage] : [], transformed };
}
