import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../../core/collections.js";
import { folderOf, isWithin, nameOf, stemOf } from "../../core/paths.js";
import { MAX_NAMED_TESTS, type TestResult } from "../../core/verdict/test-run.js";
import { java } from "../../languages/java/index.js";
import { quote } from "../../system/process/shell.js";
import type { JunitCase } from "../reports/junit.js";
import { watchReports } from "../reports/watch.js";
import { type RawResult, type Runner, type RunRequest, type Session } from "../runner.js";
import { withoutFilters } from "../selection.js";
import {
  classesOf,
  detectBuilds,
  methodsToSkip,
  moduleFailure,
  OFFLINE_FLAG,
  resultsOfTests,
  rewriting,
  withoutWrapper,
} from "./jvm.js";
import { buildFailuresIn, crashedClassesIn } from "./maven-failures.js";
import { SKIPS_AUDITS, SKIPS_STYLE_CHECKS, settingsFlags } from "./settings.js";

/** Maven would otherwise skip every module that depends on one whose tests fail, or do not compile. */
const KEEPS_GOING = ["--fail-never", "-Dmaven.test.failure.ignore=true"];
const HIDES_RESULTS = /\s(-q|--quiet|-ff|--fail-fast|-fae|--fail-at-end|-fn|--fail-never|-B|--batch-mode)(?=\s|$)/g;
const CHOOSES_TESTS = /\s-D(it\.)?test=/;
const INTEGRATION_TEST = /^IT[A-Z]|IT(Case)?$/;
const CHOOSES_MODULES = /\s(-pl|--projects|-rf|--resume-from|-N|--non-recursive)\b/;
const SOURCE_ROOT = /^(.*?\/)?src\/[^/]+\/((java|kotlin|groovy|scala)\/)?/;
const STARTS_CLASS = /^(?:\[INFO\] )?Running ([\w.$]+)$/;
const STATUSES = { passed: "passed", skipped: "skipped", failure: "failed", error: "failed" } as const;

export const maven: Runner = {
  name: "maven",
  language: java,
  image: "maven:3",
  isSlowToStart: true,
  sharesProcess: () => true,
  hidesOrder: true,
  recognises: ([program = "", ...rest]) =>
    /^mvnw?$/.test(nameOf(program)) && rest.some((word) => /(^|:)(test|verify)$/.test(word)),
  detect: async (project) =>
    detectBuilds(project, /^pom\.xml$/, { wrapper: "mvnw", program: "mvn", args: "--batch-mode --fail-at-end test" }),
  // Maven fetches some plugins only once they run.
  installs: { mvnw: "./mvnw test", "pom.xml": "mvn test" },
  canNarrow: (command) => !CHOOSES_TESTS.test(command),
  select: withoutFilters(/^-D((it\.)?test|groups)$/),
  prepare,
};

async function prepare(request: RunRequest, buildsAll = false): Promise<Session> {
  const modules = await modulesOf(request);
  const folders = [...modules.keys()].sort((a, b) => b.length - a.length);
  const moduleOf = (path: string): string => folders.find((folder) => isWithin(folder, path)) ?? "";
  const artifacts =
    buildsAll || modules.size < 2 ? [] : request.files?.map((path) => modules.get(moduleOf(path)) ?? "");
  const reports = watchReports(request, (cases, path) => resultsOfReport(cases, moduleOf(path), request));
  const errors: string[] = [];
  const startedClasses: string[] = [];
  let [hasStarted, hasFailed] = [false, false];
  return {
    command: rewriting(maven, request.command, (text) => withFlags(text, request, unique(artifacts ?? []))),
    // Maven's own JVM ends before the optimising compiler pays off. The tests get another.
    env: {
      MAVEN_OPTS: `-XX:TieredStopAtLevel=1 ${request.check.env.MAVEN_OPTS ?? request.workspace.env.MAVEN_OPTS ?? ""}`,
    },
    onLine(line) {
      if (/^(\[ERROR\]| +symbol:)/.test(line)) errors.push(line);
      startedClasses.push(...(STARTS_CLASS.exec(line)?.slice(1) ?? []));
      hasStarted ||= /^\[(INFO|ERROR)\]/.test(line);
      hasFailed ||= line.includes("Build failures were ignored");
    },
    async results() {
      const [reported, output] = [await reports.results(), errors.join("\n")];
      const tests = [...reported, ...crashedClassesIn(output, startedClasses, reported, request.project)];
      const results = [...tests, ...buildFailuresIn(output, tests, modules, request.workspace.root)];
      const isUnexplained = hasFailed && !results.some(({ status }) => status === "failed");
      return isUnexplained ? [...results, moduleFailure("", output)] : results;
    },
    async fallback() {
      // A folder with a pom.xml need not be a module of this build.
      if (!buildsAll && errors.some((line) => line.includes("Could not find the selected project")))
        return prepare(request, true);
      const plain = hasStarted ? null : withoutWrapper(request, "mvn");
      return plain && prepare(plain);
    },
  };
}

/** `artifacts` are the modules that hold the request's files. */
function withFlags(text: string, request: RunRequest, artifacts: readonly string[]): string {
  const { check, files, workspace } = request;
  const ownRepository = workspace.env.CBC_MAVEN_REPOSITORY;
  const isNarrowed =
    files !== null && !CHOOSES_TESTS.test(text) && !files.some((path) => INTEGRATION_TEST.test(stemOf(path)));
  const narrowing = ["-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false", "-DskipITs"];
  if (artifacts.length > 0 && !CHOOSES_MODULES.test(text))
    narrowing.push("--projects", artifacts.map((name) => `:${name}`).join(","), "--also-make");
  const flags = [
    "--batch-mode",
    ...KEEPS_GOING,
    `-Dsurefire.skipAfterFailureCount=${isNarrowed && runsOnlyLikelyFailures(request) ? 1 : 0}`,
    ...(/\s(-s|--settings)\b/.test(text) ? [] : settingsFlags(workspace)),
    ...(ownRepository ? [`-Dmaven.repo.local=${ownRepository}`] : []),
    ...(check.origin === "detected" || files ? SKIPS_STYLE_CHECKS : []),
    ...(files ? SKIPS_AUDITS : []),
    ...(isNarrowed ? [`-Dtest=${patternsFor(files, request)}`, ...narrowing] : exclusionFlags(request)),
  ];
  const added = `${flags.map(quote).join(" ")} ${OFFLINE_FLAG}`;
  return text.replace(HIDES_RESULTS, "").replace(/\bmvnw?(?=["']?\s)["']?/, (program) => `${program} ${added}`);
}

/** Surefire can stop only at whatever fails first, and a class whose tests cannot be named may hold an old failure. */
function runsOnlyLikelyFailures({ files, only, stopsAt }: RunRequest): boolean {
  const likely = new Set(stopsAt.map(({ id }) => id));
  if (!files || !only?.every(({ id }) => likely.has(id))) return false;
  return classesOf(files).every((name) => methodsIn(name, only).length > 0);
}

/** As patterns for Surefire and Failsafe. They name the package, so that a namesake in another still runs. */
function crashedClasses({ skip }: RunRequest): string[] {
  return skip
    .flatMap(({ kind, file }) => (kind === "script" && file ? file.replace(SOURCE_ROOT, "").replace(/\.\w+$/, "") : []))
    .flatMap((name) => [name, `${name}$*`]);
}

/** `-Dtest` would replace the project's own choice of classes, to which this file adds. */
function exclusionFlags(request: RunRequest): string[] {
  const classes = crashedClasses(request);
  if (classes.length === 0) return [];
  const file = join(request.workspace.scratch, "excluded-classes");
  writeFileSync(file, classes.map((name) => `**/${name}.java\n`).join(""));
  return ["surefire", "failsafe"].map((plugin) => `-D${plugin}.excludesFile=${file}`);
}

function patternsFor(files: readonly string[], request: RunRequest): string {
  const withNested = classesOf(files).flatMap((name) => {
    const methods = methodsIn(name, request.only ?? []);
    return [name, `${name}$*`].map((pattern) => (methods.length > 0 ? `${pattern}#${methods.join("+")}` : pattern));
  });
  return [
    ...withNested,
    ...[...crashedClasses(request), ...methodsToSkip(request, "#")].map((name) => `!${name}`),
  ].join(",");
}

/** None unless each of the class's tests is a method's name. JUnit 4 counts a row as part of that name. */
function methodsIn(className: string, tests: readonly TestResult[]): string[] {
  const own = tests.filter(({ file }) => stemOf(file ?? "") === className).map(({ titles }) => titles.at(-1) ?? "");
  return tests.length <= MAX_NAMED_TESTS && own.every((name) => /^\w+$/.test(name)) ? unique(own) : [];
}

/** The artifact's name, by the folder of each module. */
async function modulesOf({ project, check }: RunRequest): Promise<Map<string, string>> {
  const poms = project.files.filter((path) => nameOf(path) === "pom.xml" && isWithin(check.cwd, path));
  const modules = new Map<string, string>();
  for (const path of poms) {
    const own = (await project.read(path))?.replace(/<!--[^]*?-->|<parent>[^]*?<\/parent>/g, "");
    modules.set(folderOf(path), /<artifactId>\s*([^<\s]+)/.exec(own ?? "")?.[1] ?? "");
  }
  return modules;
}

function resultsOfReport(cases: readonly JunitCase[], module: string, request: RunRequest): RawResult[] {
  const tests = cases.map(({ classname, suites, name, outcome, seconds, message }) => ({
    module,
    // Some versions write a class's display name there.
    className: /^[\w$]+(\.[\w$]+)+$/.test(classname) ? classname : (suites.at(-1) ?? classname),
    name,
    status: STATUSES[outcome],
    seconds,
    message,
  }));
  return resultsOfTests(tests, request);
}
