import { join, relative, resolve } from "node:path";
import { ancestry } from "../../core/paths.js";
import type { Workspace } from "../../core/ports/workspace.js";
import { excerpt, printable } from "../../core/text.js";
import { summarise, type TestResult, type TestRun } from "../../core/verdict/test-run.js";
import { projectAt } from "../../runners/detect.js";
import { HELPERS } from "../../system/installation.js";
import type { CheckContext } from "../check.js";
import { failedSetup, runObserved } from "../test-executor.js";
import type { LintJob } from "./jobs.js";
import { parseDiagnostics } from "./rules/parse.js";

const NOT_RUNNABLE = [126, 127];
const MAX_LOG_CHARS = 100_000;

/**
 * A tool's run, in the shape of a test run so that it is cached and recorded like one. Each diagnostic is a failed
 * `test`. A failure that names no place is a `script`, and each file that the tool says it read is a passed `load`.
 */
export async function runJob(context: CheckContext, job: LintJob, commit: string, purpose: string): Promise<TestRun> {
  const { repository, workspaces, cache, contract } = context;
  const project = await projectAt(repository, commit);
  const command = await job.command(project);
  const { tree } = await repository.revision(commit);
  const key = JSON.stringify([
    tree,
    job.cwd,
    command,
    contract.analysis.env,
    contract.environment,
    await workspaces.fingerprint(),
  ]);
  const isBase = commit === contract.base;

  const work = async (): Promise<TestRun> => {
    const known = isBase ? await cache.get(key) : null;
    if (known) return { ...known, cached: true };
    const run = await workspaces
      .use("check", commit, (workspace) => execute(context, job, command, workspace, new Set(project.files)))
      .catch(failedSetup);
    if (isBase && run.outcome === "finished" && !gaveUp(run)) await cache.put(key, run);
    return run;
  };
  return runObserved(context, job.name, purpose, work, (name, run) =>
    summarise(name, { ...run, tests: run.tests.filter(({ kind }) => kind !== "load") }),
  );
}

export function gaveUp(run: TestRun): boolean {
  return run.tests.some(({ kind }) => kind === "script");
}

async function execute(
  { contract: { analysis }, signal }: CheckContext,
  { cwd, tool, name }: LintJob,
  command: string,
  workspace: Workspace,
  files: ReadonlySet<string>,
): Promise<TestRun> {
  // Types are often read from build output. A build that fails is the test run's to report.
  if (!tool || tool.kind === "typecheck") await workspace.build({ timeoutMs: analysis.timeout_seconds * 1000, signal });
  const rows: string[] = [];
  const exit = await workspace.run({
    argv: ["/bin/sh", "-c", `exec 2>&1\n${command}`],
    cwd,
    env: { ...analysis.env, CBC_CACHE: workspace.cache },
    reads: [HELPERS],
    timeoutMs: analysis.timeout_seconds * 1000,
    onLine: (row) => rows.push(printable(row)),
    signal,
  });
  // Cargo prints paths from its workspace's root, which may lie above the folder that it ran in.
  const placed = (path: string): string | undefined =>
    ancestry(cwd)
      .map((folder) => relative(workspace.root, resolve(join(workspace.root, folder), path)))
      .find((inner) => files.has(inner));
  const isListing = (row: string): boolean => tool?.listsFiles === true && row.startsWith("/") && !row.includes("): ");
  const output = rows
    .filter((row) => !isListing(row))
    .join("\n")
    .replaceAll(`${workspace.root}/`, "");
  const facts = { log: excerpt(output, MAX_LOG_CHARS), seconds: exit.seconds, cached: false };
  if (exit.ending !== "exited")
    return { ...facts, outcome: exit.ending === "stopped" ? "timed_out" : "setup_failed", tests: [] };

  const diagnostics = parseDiagnostics(output).flatMap(({ path, line, message }, index): TestResult[] => {
    const file = placed(path);
    // ESLint warns, at line 0, of a file that it was told to ignore.
    return file && line > 0
      ? [{ id: String(index), kind: "test", status: "failed", file, line, titles: [], message }]
      : [];
  });
  const isMissing =
    NOT_RUNNABLE.includes(exit.code ?? 0) || /^\S*python[\d.]*: No module named|^error: no such command/m.test(output);
  if (isMissing && diagnostics.length === 0) return { ...facts, outcome: "tool_missing", tests: [] };
  // A declared command says by its exit status whether what it printed matters.
  if ((!tool || tool.passesByExitCode) && exit.code === 0) return { ...facts, outcome: "finished", tests: [] };

  const read = rows.filter(isListing).flatMap((row) => placed(row) ?? []);
  const failure: TestResult = { id: name, kind: "script", status: "failed", file: null, titles: [name] };
  return {
    ...facts,
    outcome: "finished",
    tests: [
      ...diagnostics,
      ...((exit.code !== 0 && diagnostics.length === 0) || tool?.gaveUp?.test(output) ? [failure] : []),
      ...read.map((file): TestResult => ({ id: file, kind: "load", status: "passed", file, titles: [] })),
    ],
  };
}
