// What Maven and Gradle share.
import { groupBy, unique } from "../../core/collections.js";
import { isSource, kindOf } from "../../core/file-kind.js";
import { folderOf, isWithin, joinPath, nameOf, stemOf } from "../../core/paths.js";
import { findProgram } from "../../system/process/process.js";
import { simpleCommands } from "../../system/process/shell.js";
import { comparedIn } from "../plain-values.js";
import type { Detected, Project, RawResult, Runner, RunRequest } from "../runner.js";

/** A test's result as the JVM names it. */
export interface JvmTest {
  /** The folder of its module or project. */
  module: string;
  className: string;
  /** Such as `adds`, `adds()` or `adds(int)[2]`. */
  name: string;
  status: "passed" | "failed" | "skipped";
  seconds?: number;
  message: string;
}

/** A workspace says through this variable that it has no network. Neither Gradle nor Maven 3.8 reads it. */
export const OFFLINE_FLAG = '$([ "$MAVEN_ARGS" = --offline ] && echo --offline)';

const SIDES = /expected: ?<(.*)> but was: ?<(.*)>/;
/** They are most of a stack, and tell a reader nothing. */
const RUNNERS_FRAMES =
  /\n\tat (app\/\/)?(java\.base[/@]|org\.(junit|testng|gradle|apache\.maven)\.|worker\.org\.gradle\.).*/g;
const WHOLE_CLASS = /^(|initializationError|classMethod)$/;
/** As Maven, javac and kotlinc write it, with the symbol that javac names a few lines below. */
const COMPILE_ERROR =
  /^(?:\[ERROR\] |e: (?:file:\/\/)?)?(\/.+?\.\w+):(?:\[(\d+),(\d+)\](?: error:)?|(\d+):(?:(\d+)| error:)) (.*)(?:(?:\n(?!.*\.\w+:\[?\d).*){0,2}?\n.*\bsymbol: +(.*))?/gm;

/** The outermost folders that have such a build file. Below the root, they must have tests too. */
export function detectBuilds(
  { files }: Project,
  buildFile: RegExp,
  { wrapper, program, args }: Record<"wrapper" | "program" | "args", string>,
): Detected[] {
  const folders = unique(files.filter((path) => buildFile.test(nameOf(path))).map(folderOf));
  const hasTests = (folder: string): boolean =>
    kindOf(joinPath(folder, "Main.java")) === "shipped" &&
    files.some((path) => isWithin(folder, path) && path.includes("/src/test/"));
  return folders
    .filter((folder) => !folders.some((outer) => outer !== folder && isWithin(outer, folder)))
    .filter((folder) => folder === "" || hasTests(folder))
    .map((cwd) => ({ cwd, command: `${files.includes(joinPath(cwd, wrapper)) ? `./${wrapper}` : program} ${args}` }));
}

/** A wrapper cannot fetch its tool in the sandbox. One who never ran it has been using the tool that is installed. */
export function withoutWrapper(request: RunRequest, program: string): RunRequest | null {
  const { check, command, workspace } = request;
  const isInstalled = findProgram(program, workspace.env.PATH) !== null;
  const plain = command.replace(`./${program}w `, `${program} `);
  return check.origin === "detected" && isInstalled && plain !== command ? { ...request, command: plain } : null;
}

/** The command, with each part of it that starts the runner rewritten. */
export function rewriting(runner: Runner, command: string, rewrite: (text: string) => string): string {
  let [done, rest] = ["", command];
  for (const { text } of simpleCommands(command).filter(({ words }) => runner.recognises(words))) {
    const at = rest.indexOf(text);
    [done, rest] = [done + rest.slice(0, at) + rewrite(text), rest.slice(at + text.length)];
  }
  return done + rest;
}

/** The names of some test files' classes. It is never empty, since no filter would mean every test. */
export function classesOf(files: readonly string[]): string[] {
  const names = unique(files.filter(isSource).map(stemOf));
  return names.length > 0 ? names : ["NoTestIsWanted"];
}

/** Such as `CartTest$Empty#isFree`. A row cannot be left out without the other rows of its method, so it stays in. */
export function methodsToSkip({ skip }: RunRequest, separator: string): string[] {
  return skip
    .filter(({ titles }) => titles.length > 1 && titles.every((title) => /^\w+$/.test(title)))
    .map(({ titles }) => `${titles.slice(0, -1).join("$")}${separator}${titles.at(-1)}`);
}

/** Finds the source file of a class, in a module or below it. */
export function classFilesIn({ files }: Project): (className: string, module?: string) => string | null {
  const byStem = groupBy(files.filter(isSource), stemOf);
  return (className, module = "") => {
    const [outermost = ""] = className.split("$");
    const namesakes = (byStem.get(outermost.split(".").at(-1) ?? "") ?? []).filter((path) => isWithin(module, path));
    // Nothing makes a file's folders agree with its package.
    return namesakes.find((path) => `/${path}`.includes(`/${outermost.replaceAll(".", "/")}.`)) ?? namesakes[0] ?? null;
  };
}

export function resultsOfTests(tests: readonly JvmTest[], { project }: RunRequest): RawResult[] {
  const fileOf = classFilesIn(project);
  return tests.map(({ module, className, name, status, seconds, message }): RawResult => {
    const [outermost = "", ...nested] = className.split("$");
    const simpleName = outermost.split(".").at(-1) ?? "";
    const file = fileOf(className, module);
    const said = message.replace(RUNNERS_FRAMES, "").trim();
    const why = status === "failed" ? { message: said, ...comparedIn(said, [SIDES]) } : {};
    if (file && status === "failed" && (WHOLE_CLASS.test(name) || name === className) && nested.length === 0)
      return { kind: "load", status, file, titles: [], ...why };
    const [, method = name, row] = /^(.+?)(?:\([^)]*\)|\{[^}]*\})?(\[.*\])?$/s.exec(name) ?? [];
    const titles = [file ? simpleName : outermost, ...nested, method, ...(row ? [row] : [])];
    return { kind: "test", status, file, titles, seconds, ...why };
  });
}

/** Each as `path:line:column: error: text`, by the folder of the nearest of these modules. */
export function compileErrorsIn(output: string, root: string, modules: readonly string[]): Map<string, string[]> {
  const errors = [...output.matchAll(COMPILE_ERROR)].map(([, file = "", ...rest]) => {
    const [line, column, text, symbol] = [rest[0] ?? rest[2], rest[1] ?? rest[3] ?? 1, rest[4], rest[5]];
    const path = file.replace(`${root}/`, "");
    const [module = ""] = modules.filter((folder) => isWithin(folder, path)).sort((a, b) => b.length - a.length);
    return { module, text: `${path}:${line}:${column}: error: ${text}${symbol ? `: ${symbol.trim()}` : ""}` };
  });
  const byModule = groupBy(errors, ({ module }) => module);
  return new Map([...byModule].map(([module, own]) => [module, unique(own.map(({ text }) => text))]));
}

/** None of a module's tests ran. */
export function moduleFailure(module: string, message: string): RawResult {
  return { kind: "load", status: "failed", file: module || null, titles: [], message };
}
