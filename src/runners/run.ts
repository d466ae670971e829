import { join } from "node:path";
import { groupBy, unique } from "../core/collections.js";
import type { Check } from "../core/contract.js";
import type { Exit } from "../core/ports/workspace.js";
import { excerpt, printable } from "../core/text.js";
import type { TestResult, TestRun } from "../core/verdict/test-run.js";
import { languageWith } from "../languages/registry.js";
import type { Watch, WatchedFile } from "../languages/watcher.js";
import { emptyFolder, isFile, readUntrusted } from "../system/files.js";
import { HELPERS } from "../system/installation.js";
import { withOurVariablesKept } from "./kept-variables.js";
import { isStaticStep, readManifest, scriptVariables, usesPlugAndPlay, withoutLaunchers } from "./package-scripts.js";
import { RUNNERS, runnerNamed } from "./registry.js";
import type { Project, RawResult, RunRequest, Session } from "./runner.js";
import { commandOf, expandScripts, type ScriptStep } from "./script-steps.js";
import { withFilesSelected } from "./selection.js";

export interface CheckRun
  extends Pick<RunRequest, "check" | "project" | "workspace" | "files">,
    Partial<Pick<RunRequest, "only" | "stopsAt" | "skip">> {
  /** Statements of which it would help to know whether they run. */
  statements?: readonly WatchedFile[];
  /** Run `files` even if the command's arguments choose other tests, and in place of those. */
  alone?: boolean;
  /** Leave out the linters and type checkers that the test script also runs. */
  testsOnly: boolean;
  signal: AbortSignal;
  /** Is called as soon as the test command runs. */
  onLaunch?: () => void;
}

const NOT_FOUND = 127;
const MAX_CRASHES = 8;
const MAX_MESSAGE_CHARS = 8000;
/** They are most of a stack, and tell a reader nothing. */
const NODES_OWN_FRAMES = /\n {1,20}at (?:[^\n(]{1,200}\()?node:[\w/]+:\d+:\d+\)?(?=\n|$)/g;

/** Builds a workspace, and runs a check in it. */
export async function runCheck(request: CheckRun): Promise<TestRun> {
  const built = await request.workspace.build({
    timeoutMs: request.check.timeout_seconds * 1000,
    signal: request.signal,
  });
  if (built && built.code !== 0) return failedBuild(built, request.workspace.root);
  const run = await runPastCrashes({ ...request, project: withWrittenFiles(request) });
  return { ...run, seconds: run.seconds + (built?.seconds ?? 0) };
}

/** Code that does not build does not load. */
function failedBuild({ code, ending, output, seconds }: Exit, root: string): TestRun {
  const log = printable(output).replaceAll(`${root}/`, "");
  const facts = { log, seconds, cached: false, tests: [] };
  if (ending !== "exited") return { ...facts, outcome: ending === "stopped" ? "timed_out" : "setup_failed" };
  if (code === NOT_FOUND) return { ...facts, outcome: "tool_missing" };
  const firstError = /^.*\berror\b.*/im.exec(log)?.[0] ?? "";
  const message = `Build error: ${firstError.trim() || `exit status ${code}`}\n${log}`;
  return {
    ...facts,
    outcome: "finished",
    tests: withIds([{ kind: "load", status: "failed", file: null, titles: [], message }]),
  };
}

/** Tests that a crash cut off are run again, without the one that crashed. */
async function runPastCrashes(run: CheckRun): Promise<TestRun> {
  let whole = await runOnce(run, run.skip ?? []);
  // A runner that stops at a failure cuts off the tests that were under way, as a crash would.
  if (whole.stoppedEarly) return { ...whole, tests: whole.tests.filter((test) => !test.crashed) };
  const likelyIds = new Set(run.stopsAt?.map(({ id }) => id));
  if (whole.tests.some(({ crashed, id }) => crashed && likelyIds.has(id))) return { ...whole, stoppedEarly: true };
  let skip: TestResult[] = [];
  for (let round = 0; round < MAX_CRASHES && whole.outcome === "finished"; round++) {
    // A crash outside any test names nothing to leave out.
    const crashed = whole.tests.filter((test) => test.crashed && test.kind !== "exit");
    const known = new Set(whole.tests.map(({ id }) => id));
    if (crashed.length === skip.length || run.only?.every((test) => known.has(idOf(test)))) break;
    skip = crashed;
    const rest = await runOnce({ ...run, stopsAt: [] }, [...(run.skip ?? []), ...skip]);
    const tests = [...whole.tests, ...rest.tests.filter(({ id, kind }) => !known.has(id) && kind !== "exit")];
    whole = {
      ...rest,
      exitCode: whole.exitCode,
      // A run that was cut off does not show all that the tests reach.
      statementsRun: rest.isCutOff ? undefined : rest.statementsRun,
      tests,
      log: `${whole.log}\n${rest.log}`,
      seconds: whole.seconds + rest.seconds,
    };
  }
  return whole;
}

/** The files of interest may be in the workspace alone, and in no commit. */
function withWrittenFiles({ project, workspace, files }: CheckRun): Project {
  const present = (files ?? []).filter((path) => isFile(join(workspace.hostRoot, path)));
  const texts = new Map(present.map((path) => [path, readUntrusted(join(workspace.hostRoot, path))]));
  return { files: unique([...project.files, ...present]), read: async (path) => texts.get(path) ?? project.read(path) };
}

async function runOnce(run: CheckRun, skip: readonly TestResult[]): Promise<TestRun> {
  const runner = runnerNamed(run.check.runner);
  const { command, env } = await resolveScripts(run);
  const own = { ...run, check: { ...run.check, env: { ...env, ...run.check.env } } };
  return runSession(own, await runner.prepare({ only: null, stopsAt: [], ...own, command, skip }));
}

async function runSession(run: CheckRun, session: Session): Promise<TestRun> {
  const { check, workspace, signal } = run;
  const statements = runnerNamed(check.runner).isUnwatched ? [] : run.statements;
  const watched = watchStatements({ ...run, statements }, session.command, { ...check.env, ...session.env });
  const { command, env: variables } = withOurVariablesKept(watched);
  const running = workspace.run({
    argv: ["/bin/sh", "-c", command],
    cwd: check.cwd,
    env: variables,
    services: { list: check.services, env: check.env },
    reads: [HELPERS],
    timeoutMs: check.timeout_seconds * 1000,
    onLine: session.onLine,
    signal,
  });
  run.onLaunch?.();
  const exit = await running;

  const facts = { log: printable(session.log?.(exit) ?? exit.output), seconds: exit.seconds, cached: false };
  if (exit.ending !== "exited")
    return { ...facts, outcome: exit.ending === "stopped" ? "timed_out" : "setup_failed", tests: [] };
  const results = await session.results(exit);
  const next = await session.fallback?.();
  if (next) {
    const better = await runSession(run, next);
    return { ...better, seconds: better.seconds + exit.seconds };
  }
  if (
    results === null ||
    (exit.code === NOT_FOUND &&
      !results.some(({ kind }) => kind === "test") &&
      /not found|No such file/.test(exit.output))
  ) {
    return { ...facts, outcome: "tool_missing", tests: [] };
  }
  return {
    ...facts,
    outcome: "finished",
    exitCode: exit.code,
    stoppedEarly: session.hasStopped?.() || undefined,
    isCutOff: session.isCutOff?.() || results.some(({ crashed }) => crashed) || undefined,
    statementsRun: run.statements?.length ? watched.results() : undefined,
    tests: withIds([...results, ...failureFromExitCode({ ...exit, output: facts.log }, results, check)]),
  };
}

/** Each language's watcher adds to the command and its variables in turn. */
function watchStatements({ check, workspace, statements = [] }: CheckRun, command: string, env: Watch["env"]): Watch {
  let all: Watch = { command, env, results: () => ({}) };
  for (const [language, files] of groupBy(statements, ({ path }) => languageWith("watcher", path))) {
    if (!language) continue;
    // The path is compiled in, so with the same one each time a compiler can reuse its work.
    const folder = emptyFolder(join(workspace.scratch, `watch-${language.names[0]}`));
    const place = { root: workspace.root, cwd: check.cwd, folder };
    const [earlier, own] = [
      all,
      language.watcher.watch(files, { ...place, command: all.command, env: { ...workspace.env, ...all.env } }),
    ];
    all = {
      command: own.command,
      env: { ...earlier.env, ...own.env },
      results: () => ({ ...earlier.results(), ...own.results() }),
    };
  }
  return all;
}

/** Running a script's own commands spares the package manager, which may be slow, absent, or set by .npmrc to hide a failure. */
async function resolveScripts(run: CheckRun): Promise<{ command: string; env: Record<string, string> }> {
  const { check, project, testsOnly, alone } = run;
  const selected = (all: ScriptStep[]): string => commandOf(withFilesSelected(all, runnerNamed(check.runner), run));
  const manifest = await readManifest(project, check.cwd);
  const expanded = expandScripts(check.command, manifest);
  const steps = manifest ? withoutLaunchers(expanded, manifest) : expanded;
  const isAsWritten = steps.every((step, at) => step.script === null && step === expanded[at]);
  if (!manifest || isAsWritten || (await usesPlugAndPlay(project)))
    return { command: alone ? selected(expandScripts(check.command, null)) : check.command, env: {} };
  const tests = steps.filter((step) => !isStaticStep(step) || RUNNERS.some((runner) => runner.recognises(step.words)));
  return {
    command: (alone ? selected : commandOf)(testsOnly && tests.length > 0 ? tests : steps),
    env: await scriptVariables(project, check.cwd, manifest),
  };
}

/** A runner that fails with no failed test has still failed. */
function failureFromExitCode({ code, output }: Exit, results: readonly RawResult[], check: Check): RawResult[] {
  const succeeded = code !== null && check.success_exit_codes.includes(code);
  const foundNone = results.length === 0 && /no tests? (ran|found|files found)/i.test(output);
  if (succeeded || foundNone || results.some(({ status }) => status === "failed")) return [];
  return [{ kind: results.length === 0 ? "load" : "exit", status: "failed", file: null, titles: [], message: output }];
}

/** Tests with the same one are numbered. */
function idOf({ file, titles, kind }: RawResult): string {
  return [file ?? "", ...titles].join("::") + (kind === "exit" ? "(exit)" : "");
}

function withIds(results: readonly RawResult[]): TestResult[] {
  const seen = new Map<string, number>();
  return results.map((result) => {
    const name = idOf(result);
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    const shortened = result.message?.replace(NODES_OWN_FRAMES, "");
    const message = shortened === undefined ? {} : { message: excerpt(printable(shortened), MAX_MESSAGE_CHARS) };
    // A key added after a spread would give each object a hidden class of its own, and treble its memory.
    return { id: count === 1 ? name : `${name} #${count}`, ...result, ...message };
  });
}
