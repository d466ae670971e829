import { groupBy } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { isWithin, relativeTo } from "../../core/paths.js";
import type { Source } from "../../languages/outline/outline.js";
import { languageOf } from "../../languages/registry.js";
import { exitCode } from "../../runners/exit-code.js";
import { RUNNERS, runnerNamed } from "../../runners/registry.js";
import { quote } from "../../system/process/shell.js";
import type { Batch } from "./observe.js";

/** The checks that may be able to run a test file, the likeliest first. One with a command of its own is for that file alone. */
export function checksFor(checks: readonly Check[], path: string, source: Source | null): Check[] {
  const language = languageOf(path);
  const around = checks.filter(({ cwd }) => isWithin(cwd, path)).toSorted((a, b) => b.cwd.length - a.cwd.length);
  const reporting = around.filter(
    ({ runner }) =>
      runnerNamed(runner) !== exitCode && (!language || (runnerNamed(runner).language ?? language) === language),
  );
  const [nearest] = around;
  if (!nearest || !language) return reporting;

  // A check that gives only an exit code cannot be narrowed, so the file is run by itself, with that check's settings.
  const file = relativeTo(nearest.cwd, path);
  if (source?.tests.length === 0 && language.interpreter)
    return [{ ...nearest, runner: exitCode.name, command: `${language.interpreter.command} ${quote(file)}` }];
  const direct = RUNNERS.find((runner) => runner.language === language && runner.commandFor);
  const command = direct?.commandFor?.([file]);
  return reporting.length === 0 && direct && command ? [{ ...nearest, runner: direct.name, command }] : reporting;
}

/** Files that get the same command are run together. */
export function batchesOf(files: readonly { path: string; check: Check | undefined }[]): Batch[] {
  const groups = groupBy(files, ({ check }) => `${check?.name}\0${check?.command}`);
  return [...groups.values()].flatMap((own) => {
    const check = own[0]?.check;
    return check ? { check, paths: own.map(({ path }) => path) } : [];
  });
}
