// Rewrites a test command so that it runs some files, whichever tests its own arguments choose.
import { isNamedAsTest, kindOf } from "../core/file-kind.js";
import { isWithin, joinPath, nameOf, relativeTo } from "../core/paths.js";
import { quote } from "../system/process/shell.js";
import type { Runner, RunRequest, Selection } from "./runner.js";
import type { ScriptStep } from "./script-steps.js";

const ASSIGNMENTS = /^(\w+=('[^']*'|"[^"]*"|[^\s'"])*\s+)*/;

/** The first step that starts the runner above the files gets them. Its other steps do nothing, and the rest stay. */
export function withFilesSelected(
  steps: readonly ScriptStep[],
  runner: Runner,
  { check, project, files }: Pick<RunRequest, "check" | "project" | "files">,
): readonly ScriptStep[] {
  const { select } = runner;
  if (!select || !files) return steps;
  let folder = check.cwd;
  let isDone = false;
  const selected = steps.map((step): ScriptStep => {
    const { words, written, text } = step;
    if (words[0] === "cd") folder = joinPath(folder, words[1] ?? "");
    if (!runner.recognises(words)) return step;
    if (isDone || !files.every((path) => isWithin(folder, path))) return { ...step, text: "true" };
    isDone = true;
    const namesTests = (at: number): boolean => {
      const [path, before] = [joinPath(folder, words[at]?.replace(/::.*/, "") ?? ""), words[at - 1] ?? ""];
      if (words[at]?.startsWith("-") || !runner.recognises(words.toSpliced(at, 1))) return false;
      if ((isNamedAsTest(path) && /\.\w+$/.test(path)) || (kindOf(path) === "test" && path.includes("*")))
        return !/ignore|deselect|exclude/i.test(before);
      // After a flag, a folder may be that flag's value.
      const holdsTests = project.files.some((file) => file.startsWith(path && `${path}/`) && kindOf(file) === "test");
      return at > 0 && holdsTests && !/^--[^=]+$/.test(before);
    };
    const own = select({ words: written, files: files.map((path) => relativeTo(folder, path)), namesTests });
    return { ...step, text: (ASSIGNMENTS.exec(text)?.[0] ?? "") + own.join(" ") };
  });
  return isDone ? selected : steps;
}

/** Whether the word at this index is one of these flags, each of which takes one value, or is that value. */
function belongsToFlag(flags: RegExp, words: readonly string[], at: number): boolean {
  return flags.test(words[at]?.replace(/^["']|=[^]*/g, "") ?? "") || flags.test(words[at - 1] ?? "");
}

/** For a runner that takes test files as its arguments. `filters` choose tests by name, where they follow `program`. */
export function filesAsArguments(filters: RegExp, program?: RegExp): (selection: Selection) => string[] {
  return ({ words, files, namesTests }) => {
    const start = words.findLastIndex((word) => program?.test(nameOf(word)));
    const chooses = (at: number): boolean => at > start && (belongsToFlag(filters, words, at) || namesTests(at));
    return [...words.filter((_, at) => !chooses(at)), ...files.map(quote)];
  };
}

/** For a runner that narrows a run to its files by itself, unless one of these flags has chosen other tests. */
export function withoutFilters(filters: RegExp): (selection: Selection) => string[] {
  return ({ words }) => words.filter((_, at) => !belongsToFlag(filters, words, at));
}
