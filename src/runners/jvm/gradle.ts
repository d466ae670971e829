import { mkdtempSync } from "node:fs";
import { join, relative } from "node:path";
import { z } from "zod";
import { jsonIn } from "../../core/json.js";
import { folderOf, nameOf } from "../../core/paths.js";
import { java } from "../../languages/java/index.js";
import { HELPERS } from "../../system/installation.js";
import { quote } from "../../system/process/shell.js";
import { readReport } from "../report-file.js";
import type { RawResult, Runner, RunRequest, Session } from "../runner.js";
import { withoutFilters } from "../selection.js";
import {
  classesOf,
  compileErrorsIn,
  detectBuilds,
  methodsToSkip,
  moduleFailure,
  OFFLINE_FLAG,
  resultsOfTests,
  rewriting,
  withoutWrapper,
} from "./jvm.js";
import { OWN_HOME } from "./settings.js";

/** A line of helpers/gradle/report.gradle. One with no class is a task that failed for another reason than a test. */
const Reported = z.object({
  folder: z.string(),
  className: z.string().nullable(),
  name: z.string(),
  status: z.enum(["passed", "failed", "skipped"]),
  message: z.string(),
});

const BUILD_FILE = /^(build|settings)\.gradle(\.kts)?$/;
const FLAGS = [
  "--continue",
  "--no-daemon",
  "--console=plain",
  "-Dorg.gradle.configuration-cache=false",
  ...["--init-script", join(HELPERS, "gradle/report.gradle")],
];
const CRASHED = /Gradle Test Executor|Test process encountered/;
const HIDES_RESULTS = /\s(--fail-fast|--continue|--(no-)?daemon|--configuration-cache|--console[= ]\S+)(?=\s|$)/g;

export const gradle: Runner = {
  name: "gradle",
  language: java,
  image: "gradle:jdk21",
  isSlowToStart: true,
  sharesProcess: () => true,
  hidesOrder: true,
  buildsPerWorkspace: true,
  recognises: ([program = "", ...rest]) =>
    /^gradlew?$/.test(nameOf(program)) && rest.some((word) => /(^|:)(test|verify)$/.test(word)),
  async detect(project) {
    const args = "--no-daemon --no-build-cache --continue test";
    // Of two builds of one project, Maven's is taken.
    const poms = project.files.filter((path) => nameOf(path) === "pom.xml").map(folderOf);
    const builds = detectBuilds(project, BUILD_FILE, { wrapper: "gradlew", program: "gradle", args });
    return builds.filter(({ cwd }) => !poms.includes(cwd));
  },
  installs: { gradlew: "./gradlew test", "build.gradle": "gradle test", "build.gradle.kts": "gradle test" },
  select: withoutFilters(/^--tests$/),
  prepare,
};

async function prepare(request: RunRequest): Promise<Session> {
  const { workspace, files } = request;
  const report = join(mkdtempSync(join(workspace.scratch, "gradle-")), "report");
  const flags = `${FLAGS.map(quote).join(" ")} ${OFFLINE_FLAG}`;
  const command = rewriting(gradle, request.command, (text) =>
    text.replace(HIDES_RESULTS, "").replace(/\bgradlew?(?=["']?\s)["']?/, (program) => `${program} ${flags}`),
  );
  let hasStarted = false;
  return {
    command: (workspace.isolated ? OWN_HOME : "") + command,
    env: {
      CBC_GRADLE_HOME: join(workspace.cache, "gradle"),
      CBC_GRADLE_REPORT: report,
      CBC_GRADLE_CLASSES: files ? classesOf(files).join(",") : "",
      CBC_GRADLE_SKIP: methodsToSkip(request, ".").join(","),
    },
    onLine(line) {
      hasStarted ||= /^BUILD (SUCCESSFUL|FAILED)/.test(line);
    },
    results: async ({ output }) => resultsIn(readReport(report), output, request),
    async fallback() {
      const plain = hasStarted ? null : withoutWrapper(request, "gradle");
      return plain && prepare(plain);
    },
  };
}

function resultsIn(report: string, output: string, request: RunRequest): RawResult[] {
  const { root } = request.workspace;
  const lines = report
    .split("\n")
    .flatMap((line) => Reported.safeParse(jsonIn(line)).data ?? [])
    .map((line) => ({ ...line, module: relative(root, line.folder) }));
  const tests = lines.flatMap(({ className, ...test }) => (className === null ? [] : { ...test, className }));
  const tasks = lines.filter(({ className }) => className === null);
  const compileErrors = compileErrorsIn(
    output,
    root,
    tasks.map(({ module }) => module),
  );
  const failures = tasks.map(({ module, message }): RawResult => {
    const failure = moduleFailure(module, compileErrors.get(module)?.join("\n") ?? message);
    if (CRASHED.test(message)) return { ...failure, kind: "exit", crashed: true };
    return tests.some((test) => test.module === module) ? { ...failure, kind: "exit" } : failure;
  });
  return [...resultsOfTests(tests, request), ...failures];
}
