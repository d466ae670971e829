import type { Check } from "../../../core/contract.js";
import { listed } from "../../../core/text.js";
import { finding } from "../../../core/verdict/finding.js";
import { hasPassed, type TestResult } from "../../../core/verdict/test-run.js";
import { readSource } from "../../../languages/outline/outline.js";
import { LANGUAGES } from "../../../languages/registry.js";
import { isInterpreter, quote, simpleCommands } from "../../../system/process/shell.js";
import { filesOfTests, type PassedCheck, type TestsContext } from "../context.js";
import { outcomesIn } from "../rules/suite.js";
import { CLEAR, clearUnless, found, type ProbeResult, whyUnfinished } from "./probe.js";

/** An exit code shows a script's assertions passed only if the script got to its end. So a failure is planted there. */
export async function probeEarlyExit(context: TestsContext, passes: readonly PassedCheck[]): Promise<ProbeResult> {
  if (context.split.nonTestPaths.length === 0) return CLEAR;
  const reasons: string[] = [];
  for (const { check, candidate: suite } of passes) {
    const scripts = suite.run.tests.filter((test) => test.kind === "script" && hasPassed(test));
    if (scripts.length === 0) continue;
    const paths = scripts.flatMap(({ file }) => file ?? context.split.filesByCheck.get(check.name)?.scripts ?? []);
    // The outermost script ends after those that it calls, and its planted failure would hide theirs.
    for (const plantedIn of filesOfTests(scripts) ? [paths] : paths.length > 0 ? paths.map((path) => [path]) : [[]]) {
      const now = await runPlanted(context, check, context.candidate.commit, scripts, plantedIn);
      reasons.push(...now.reasons);
      const [early] = now.survivors;
      if (!early) continue;
      const path = early.file ?? plantedIn[0];
      // Some scripts never fail by their own end, on any code: a helper that is not run, or one whose status is ignored.
      const before = await runPlanted(context, check, context.split.newTestsOnOldCode, [early], plantedIn);
      if (before.survivors.length > 0) {
        reasons.push(`a failure planted in ${path ?? `"${check.name}"`} goes unnoticed on the old code too`);
        continue;
      }
      const message = `${path ?? `The check "${check.name}"`} passes even with a failure planted at its end, so something ends it before its assertions have run.`;
      const hint = "Remove the exit, or the trap, from the code that it loads.";
      return found(finding("exits-early", message, { path, check: check.name, hint }));
    }
  }
  return clearUnless("Whether the test scripts run to their end", reasons);
}

/** The scripts that still pass with a failure planted at their end, and why that could not be tried for others. */
async function runPlanted(
  { split, repository, executor }: TestsContext,
  check: Check,
  commit: string,
  scripts: readonly TestResult[],
  paths: readonly string[],
): Promise<{ survivors: TestResult[]; reasons: string[] }> {
  const sources = await Promise.all(paths.map((path) => split.read(commit, path)));
  const edits = sources.flatMap((source) => {
    const content = source?.language.edits.failingAtItsEnd?.(source.root);
    return source && content ? [{ path: source.path, content }] : [];
  });
  const command = paths.length === 0 ? await plantedInline(check.command) : null;
  const plantedIn = new Set(edits.map(({ path }) => path));
  const missed =
    paths.length === 0 && command === null ? [`"${check.name}"`] : paths.filter((path) => !plantedIn.has(path));
  const reasons = missed.length > 0 ? [`no failure could be planted in ${listed(missed)}`] : [];
  if (edits.length === 0 && command === null) return { survivors: [], reasons };

  const planted = await repository.edit(commit, edits);
  const options = { files: filesOfTests(scripts) };
  const purpose = "with a failure planted at its end";
  const run = await executor.runTests({ ...check, command: command ?? check.command }, planted, purpose, options);
  const outcomeOf = outcomesIn(run);
  return {
    survivors: scripts.filter(
      (test) => outcomeOf(test).is === "passed" && (test.file === null || plantedIn.has(test.file)),
    ),
    reasons: [...reasons, ...whyUnfinished(run)],
  };
}

/** For a check whose script is in the command itself, as with `python -c`. */
async function plantedInline(command: string): Promise<string | null> {
  const last = simpleCommands(command).at(-1);
  const [program = "", flag = "", code, ...rest] = last?.words ?? [];
  if (!last || !isInterpreter(program) || !/^-[ce]$/.test(flag) || code === undefined || rest.length > 0) return null;
  const language = LANGUAGES.find(({ interpreter }) => interpreter?.programs.test(program));
  const source = language && (await readSource(`the script of ${program}`, code, language));
  const planted = source?.language.edits.failingAtItsEnd?.(source.root);
  return planted
    ? `${command.slice(0, command.lastIndexOf(program, command.lastIndexOf(` ${flag} `)))}${program} ${flag} ${quote(planted)}`
    : null;
}
