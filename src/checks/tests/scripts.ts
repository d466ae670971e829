import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { kindOf } from "../../core/file-kind.js";
import { jsonIn } from "../../core/json.js";
import { folderOf, joinPath, nameOf } from "../../core/paths.js";
import { languageOf } from "../../languages/registry.js";
import { MAKEFILES } from "../../runners/exit-code.js";
import { readManifest } from "../../runners/package-scripts.js";
import { runnerNamed } from "../../runners/registry.js";
import type { Project } from "../../runners/runner.js";
import { expandScripts } from "../../runners/script-steps.js";
import { isInterpreter, simpleCommands } from "../../system/process/shell.js";

const SOUNDS_LIKE_A_TEST = /(^|[^a-z])(test|check|verify|spec|assert|smoke|validate|ci)s?([^a-z]|$)/i;
const CONFIG_FILE =
  /^(package\.json|pyproject\.toml|pytest\.(ini|toml)|conftest\.py|\.mocharc.*|(vite|vitest|jest|ava)\..*config\..*)$/;
const LOADS =
  /(?:setupFiles\w*|global(?:Setup|Teardown)|testEnvironment|testRunner|resolver|pytest_plugins|--require|--import|"require"|\brequire:|"file")["']?\s*[:= ]\s*(\[[^\]]*\]|\S+)|\s-[pr] ([\w./-]+)/gm;

export interface CheckFiles {
  /** Scripts that the check runs, and that say whether it passes. */
  scripts: string[];
  makefile: string | undefined;
}

/** The files that make up a check itself, as opposed to the code that it tests. */
export async function filesOfCheck(project: Project, { command, cwd }: Check): Promise<CheckFiles> {
  const steps = expandScripts(command, await readManifest(project, cwd));
  const usesMake = steps.some(({ words }) => words[0] === "make");
  const makefile = usesMake
    ? MAKEFILES.map((name) => joinPath(cwd, name)).find((path) => project.files.includes(path))
    : undefined;
  const recipes = (makefile ? ((await project.read(makefile)) ?? "") : "").match(/(?<=^\t[-@+]*)[^-@+].*/gm) ?? [];
  const scriptsIn = (lines: readonly string[], isAlone: boolean): string[] =>
    lines.flatMap(simpleCommands).flatMap(({ words: [program = "", ...rest] }) => {
      const word = isInterpreter(program) ? rest.find((argument) => !argument.startsWith("-")) : program;
      const path = joinPath(cwd, word ?? "");
      // In `./tool | grep x` the command asserts and the tool is under test. A script that is run alone makes its own assertions.
      const asserts =
        SOUNDS_LIKE_A_TEST.test(nameOf(path)) ||
        kindOf(path) === "test" ||
        (isAlone && word === (rest.at(-1) ?? program));
      return asserts && project.files.includes(path) ? [path] : [];
    });

  const direct = scriptsIn([...steps.map(({ text }) => text), ...recipes], steps.length === 1 && !usesMake);
  const bodies = await Promise.all(
    direct
      .filter((path) => !languageOf(path) || languageOf(path)?.interpreter?.runsCommands)
      .map((path) => project.read(path)),
  );
  return {
    scripts: unique([
      ...direct,
      ...scriptsIn(
        bodies.flatMap((body) => body?.split("\n") ?? []),
        false,
      ),
    ]),
    makefile,
  };
}

/** Those of `paths` that are a runner's own settings, or that its configuration loads before the tests. */
export async function setupFilesAmong(
  project: Project,
  paths: readonly string[],
  checks: readonly Check[],
): Promise<string[]> {
  const folders = new Set(checks.map(({ cwd }) => cwd));
  const configs = project.files.filter((path) => folders.has(folderOf(path)) && CONFIG_FILE.test(nameOf(path)));
  const loaded = await Promise.all(
    configs.map(async (config) => {
      const mentions = [...withoutEntryPoints((await project.read(config)) ?? "").matchAll(LOADS)].flatMap(
        ([, list, word]) => (list ?? word)?.match(/[\w./-]+/g) ?? [],
      );
      return mentions.flatMap((word) => [
        joinPath(folderOf(config), word),
        joinPath(folderOf(config), word.replaceAll(".", "/")),
      ]);
    }),
  );
  const own = checks.flatMap(({ runner, cwd }) =>
    (runnerNamed(runner).settingsFiles ?? []).map((name) => joinPath(cwd, name)),
  );
  const named = new Set([...loaded.flat(), ...own]);
  return paths.filter((path) => named.has(path) || named.has(path.replace(/\.\w+$/, "")));
}

/** In a package's `exports` and `imports`, "require" names shipped code. */
function withoutEntryPoints(text: string): string {
  const json = jsonIn(text);
  if (json === undefined) return text;
  return JSON.stringify(json, (key, value: unknown) => (/^(ex|im)ports$/.test(key) ? undefined : value), 1);
}
