import { groupBy } from "../../core/collections.js";
import { folderOf, joinPath } from "../../core/paths.js";
import { comparedIn } from "../plain-values.js";
import { ENDED_EARLY, type Project, type RawResult, type RunRequest } from "../runner.js";
import type { GoEvents, GoPackage, GoTest } from "./events.js";
import { declarationsIn, packageFolders } from "./packages.js";

const PANIC = /^(panic: |fatal error: )[^]*/m;
const COMPILER_ERROR = /^(?:vet: )?([^\s:][^:\n]*\.go):(?=\d+:)/gm;
const LOG_LINE = /^\s+([^\s:][^:\n]*\.go):(\d+): ?/;
const SIDES = [
  /expected: (.+)\n\s+actual\s*: (.+)/,
  /(?:\bgot:?| =) (.+?)[,;]? (?:want(?:ed)?|expected):? (.+)/,
  /\b(?:want(?:ed)?|[eE]xpected):? (.+?)[,;]? (?:but )?got:? (.+)/,
];

export async function resultsOf(events: GoEvents, log: string, request: RunRequest): Promise<RawResult[]> {
  const { project, check } = request;
  const folderNamed = await packageFolders(project);
  const testFiles = groupBy(
    project.files.filter((path) => path.endsWith("_test.go")),
    folderOf,
  );
  const results: RawResult[] = [];
  for (const [name, found] of [...events.packages].sort(([a], [b]) => a.localeCompare(b))) {
    const folder = folderNamed(name) ?? check.cwd;
    const failure = { status: "failed" as const, file: folder || null, titles: [] };
    if (found.failedBuild !== undefined) {
      const output = events.builds.get(found.failedBuild) ?? compilerOutput(log, name);
      results.push({ ...failure, kind: "load", message: withRepositoryPaths(output, request) });
      continue;
    }
    const tests = await testsOf(found, folder, testFiles.get(folder) ?? [], project);
    results.push(...tests);
    if (found.failed && !tests.some(({ status }) => status === "failed"))
      results.push({ ...failure, kind: tests.length > 0 ? "exit" : "load", message: found.output });
  }
  return results;
}

/** Each package's errors follow a heading. One that has none failed for those of a package that it imports. */
function compilerOutput(log: string, name: string): string {
  const sections = [...log.matchAll(/^# \[?([^\s\]]+).*\n(?:(?:\S.*\.go:\d+:|\t).*\n?)+/gm)];
  const own = sections.filter(([, heading]) => heading === name || heading === `${name}_test`);
  return (own.length > 0 ? own : sections).map(([text]) => text).join("") || log;
}

function withRepositoryPaths(output: string, { check, project, workspace }: RunRequest): string {
  const errors = output.replace(/^#.*\n/gm, "").replaceAll(`${workspace.root}/`, "");
  return errors.replace(COMPILER_ERROR, (_, path: string) => {
    const fromCwd = joinPath(check.cwd, path);
    const elsewhere = project.files.find((file) => `/${file}`.endsWith(`/${joinPath(path)}`));
    return `${project.files.includes(fromCwd) ? fromCwd : (elsewhere ?? path)}:`;
  });
}

async function testsOf(
  found: GoPackage,
  folder: string,
  files: readonly string[],
  project: Project,
): Promise<RawResult[]> {
  const declared = new Map((await declarationsIn(project, files)).map((place) => [place.name, place]));
  const tests = [...found.tests.values()];
  const { crashed, panic } = crashIn(found);
  const results: RawResult[] = [];
  for (const test of tests) {
    const titles = test.name.split("/");
    const place = declared.get(titles[0] ?? "");
    const about = { kind: "test" as const, file: place?.file ?? (folder || null), line: place?.line, titles };
    if (crashed.includes(test)) {
      const message = [panic || ENDED_EARLY, test.output.replace(PANIC, "")].join("\n");
      results.push({ ...about, status: "failed", crashed: true, message });
    } else if (test.state === "running" || test.state === "paused" || crashed.some(isBelow(test))) {
      continue; // It was cut off, and runs again without the test that crashed.
    } else if (test.state !== "failed") {
      results.push({ ...about, status: test.state });
    } else {
      const errors = await errorsIn(test.output, folder, project);
      const isSubtestsFault = errors === "" && tests.some((other) => other.state === "failed" && isBelow(test)(other));
      const message = errors || test.output.trim();
      const failure = { status: "failed" as const, message, ...comparedIn(message, SIDES) };
      results.push({ ...about, ...(isSubtestsFault ? { status: "passed" } : failure) });
    }
  }
  return results;
}

function isBelow(parent: GoTest): (test: GoTest) => boolean {
  return ({ name }) => name.startsWith(`${parent.name}/`);
}

/** The tests that took the process down, and the panic that was printed. */
function crashIn({ tests: byName, output }: GoPackage): { crashed: GoTest[]; panic: string } {
  const tests = [...byName.values()];
  const panicked = tests.findLast((test) => test.state !== "passed" && PANIC.test(test.output));
  const panic = PANIC.exec(panicked?.output ?? output)?.[0] ?? "";
  if (panicked?.state === "failed") {
    // A subtest's panic is printed once its parents have failed too, and so under their name.
    const isItsOwn = panic.split("\ncreated by ")[0]?.includes(`.${panicked.name}(`);
    const subtest = tests.findLast((test) => test.state === "failed" && isBelow(panicked)(test));
    return { crashed: [isItsOwn ? panicked : (subtest ?? panicked)], panic };
  }
  const unfinished = tests.filter(({ state }) => state === "running" || state === "paused");
  return { crashed: unfinished.filter((test) => test.state === "running" && !unfinished.some(isBelow(test))), panic };
}

/** What a test printed through `t.Error` and its like. Only the source tells those lines from `t.Log`'s. */
async function errorsIn(output: string, folder: string, project: Project): Promise<string> {
  const errors: string[] = [];
  for (const entry of output.split(/^(?= +[^\s:][^:\n]*\.go:\d+:)/m)) {
    const [, file, line] = LOG_LINE.exec(entry) ?? [];
    const source = file && (await project.read(joinPath(folder, file)))?.split("\n")[Number(line) - 1];
    if (file && !/\.Logf?\(/.test(source ?? "")) errors.push(entry.trim());
  }
  return errors.join("\n");
}
