// What goes wrong in a Maven build outside any test, as its output tells.
import { unique } from "../../core/collections.js";
import { isWithin } from "../../core/paths.js";
import type { Project, RawResult } from "../runner.js";
import { classFilesIn, compileErrorsIn, moduleFailure } from "./jvm.js";

const FAILED_GOAL = /^\[ERROR\] Failed to execute goal .*?on project ([\w.-]+): .*/gm;
const CRASHED =
  /^\[ERROR\] .*(The forked VM terminated|There was a timeout (or other error )?in the fork|error in the forked process).*/m;

/** The files of the classes that had started, and never reported, when the tests' JVM ended. */
export function crashedClassesIn(
  output: string,
  started: readonly string[],
  tests: readonly RawResult[],
  project: Project,
): RawResult[] {
  const [crash] = CRASHED.exec(output) ?? [];
  if (!crash) return [];
  const fileOf = classFilesIn(project);
  const reported = new Set(tests.map(({ file }) => file));
  const files = unique(started.flatMap((className) => fileOf(className) ?? []));
  const message = `The JVM ended in the middle of this class, so none of its tests counts.\n${output.slice(output.indexOf(crash))}`;
  return files
    .filter((file) => !reported.has(file))
    .map((file) => ({ kind: "script", status: "failed", file, titles: [], crashed: true, message }));
}

/** From the lines of Maven's errors. `tests` has the classes that crashed. */
export function buildFailuresIn(
  output: string,
  tests: readonly RawResult[],
  modules: ReadonlyMap<string, string>,
  root: string,
): RawResult[] {
  const compileErrors = compileErrorsIn(output, root, [...modules.keys()]);
  const goals = [...output.matchAll(FAILED_GOAL)].flatMap(([line, artifact]): RawResult[] => {
    const module = [...modules].find(([, name]) => name === artifact)?.[0] ?? "";
    // A module that needs one which does not compile lacks no download.
    const needed = [...modules].find(([folder, name]) => compileErrors.has(folder) && line.includes(`:${name}:jar:`));
    const errors = compileErrors.get(module) ?? (needed && compileErrors.get(needed[0]));
    if (errors) return [moduleFailure(module, errors.join("\n"))];
    const own = tests.filter(({ file }) => isWithin(module, file ?? ""));
    if (own.some(({ crashed }) => crashed)) return [];
    if (line.includes("There are test failures") && own.some(({ status }) => status === "failed")) return [];
    return [{ ...moduleFailure(module, line.replace("[ERROR] ", "")), kind: own.length > 0 ? "exit" : "load" }];
  });
  const [crash] = CRASHED.exec(output) ?? [];
  if (!crash || tests.some(({ crashed }) => crashed)) return goals;
  return [...goals, { ...moduleFailure("", `${crash}\n${output}`), kind: "exit", crashed: true }];
}
