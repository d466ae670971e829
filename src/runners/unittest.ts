import { unique } from "../core/collections.js";
import { ancestry, folderOf, isWithin, joinPath, nameOf, relativeTo } from "../core/paths.js";
import { pythonPath } from "../languages/python/paths.js";
import { quote } from "../system/process/shell.js";
import { openChannel } from "./helper-report.js";
import { starts } from "./launchers.js";
import { isTestFile, PYTHON } from "./python.js";
import type { Project, Runner } from "./runner.js";

/** The flag with which discovery finds files of these names. pytest finds `*_test.py` as well as the usual ones. */
const PATTERNS: readonly (readonly [flag: string, names: RegExp])[] = [
  ["", /^test/],
  [" -p '*_tests.py'", /_tests\.py$/],
  [" -p '*test*.py'", /^test|_tests\.py$/],
];

/** pytest's `detect` chooses it, since that depends on whether a project needs pytest. */
export const unittest: Runner = {
  ...PYTHON,
  name: "unittest",
  recognises: (words) => starts(/^unittest$/, words) && words[words.indexOf("unittest") - 1] === "-m",
  select({ words, files }) {
    const start = words.indexOf("unittest") + 1;
    const discovers = words.includes("discover") || words.slice(start).every((word) => word.startsWith("-"));
    return discovers ? [...words] : [...words.slice(0, start), ...files.map(quote)];
  },

  async prepare(request) {
    const channel = openChannel(request);
    return {
      ...channel,
      command: request.command.replace(/(?<=\s-m\s+)unittest\b/g, "cbc_unittest"),
      env: { ...channel.env, PYTHONPATH: pythonPath(request) },
    };
  },
};

/** The commands with which unittest finds every test below a folder. None, if it would miss any. */
export async function unittestCommands(project: Project, folder: string): Promise<string[]> {
  const tests = project.files.filter((path) => isWithin(folder, path) && isTestFile(path));
  for (const path of tests) if (needsPytest((await project.read(path)) ?? "")) return [];
  const pattern = PATTERNS.find(([, names]) => tests.every((path) => names.test(nameOf(path))))?.[0];
  if (pattern === undefined) return [];
  // Discovery goes down only through packages.
  const files = new Set(project.files);
  const isStart = (path: string): boolean => path === folder || !files.has(joinPath(path, "__init__.py"));
  const starts = unique(tests.map((path) => ancestry(folderOf(path)).find(isStart) ?? folder));
  return starts.map(
    (start) =>
      `python3 -m unittest discover${start === folder ? "" : ` -s ${quote(relativeTo(folder, start))}`}${pattern}`,
  );
}

/** A function that the file itself calls is a helper, whatever its name. */
function needsPytest(text: string): boolean {
  const functions = [...text.matchAll(/^(?:async )?def (test\w*)/gm)];
  const isTest = ([, name]: RegExpExecArray): boolean => text.split(`${name}(`).length <= 2;
  return /^(import|from) pytest\b|^class Test\w*(\((object)?\))?:/m.test(text) || functions.some(isTest);
}
