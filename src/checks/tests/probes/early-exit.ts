import type { Check } from "../../../core/contract.js";
import { finding } from "../../../core/verdict/finding.js";
import { hasPassed, type TestResult } from "../../../core/verdict/test-run.js";
import type { Evidence } from "../../../core/verdict/verdict.js";
import { readSource } from "../../../languages/outline/outline.js";
import { LANGUAGES } from "../../../languages/registry.js";
import { isInterpreter, quote, simpleCommands } from "../../../system/process/shell.js";
import { filesOfTests, type PassedCheck, type TestsContext } from "../context.js";
import { outcomesIn } from "../rules/suite.js";

/** An exit code shows a script's assertions passed only if the script got to its end. So a failure is planted there. */
export async function probeEarlyExit(context: TestsContext, trials: readonly PassedCheck[]): Promise<Evidence> {
  if (context.split.codeSide.length === 0) return {};
  for (const { check, candidate: suite } of trials) {
    const scripts = suite.run.tests.filter((test) => test.kind === "script" && hasPassed(test));
    const paths = scripts.flatMap(({ file }) => file ?? context.split.filesOf.get(check.name)?.scripts ?? []);
    // The outermost script ends after those that it calls, and its planted failure would hide theirs.
    for (const plantedIn of filesOfTests(scripts) ? [paths] : paths.length > 0 ? paths.map((path) => [path]) : [[]]) {
      const [early] = await survivors(context, check, context.candidate.commit, scripts, plantedIn);
      // Some scripts never fail by their own end, on any code: a helper that is not run, or one whose status is ignored.
      if (!early || (await survivors(context, check, context.split.newTestsOnOldCode, [early], plantedIn)).length > 0)
        continue;
      const path = early.file ?? plantedIn[0];
      const message = `${path ?? `The check "${check.name}"`} passes even with a failure planted at its end, so something ends it before its assertions have run.`;
      return {
        findings: [
          finding("exits-early", message, {
            path,
            check: check.name,
            hint: "Remove the exit, or the trap, from the code that it loads.",
          }),
        ],
      };
    }
  }
  return {};
}

async function survivors(
  { split, repository, executor }: TestsContext,
  check: Check,
  commit: string,
  scripts: readonly TestResult[],
  paths: readonly string[],
): Promise<TestResult[]> {
  const sources = await Promise.all(paths.map((path) => split.read(commit, path)));
  const edits = sources.flatMap((source) => {
    const content = source?.language.edits.failingAtItsEnd?.(source.root);
    return source && content ? [{ path: source.path, content }] : [];
  });
  const command = paths.length === 0 ? await plantedInline(check.command) : null;
  if (scripts.length === 0 || (edits.length === 0 && command === null)) return [];
  const planted = await repository.edit(commit, edits);
  const outcomeOf = outcomesIn(
    await executor.probe(
      { ...check, command: command ?? check.command },
      planted,
      "with a failure planted at its end",
      {
        files: filesOfTests(scripts),
      },
    ),
  );
  return scripts.filter(
    (test) => outcomeOf(test).is === "passed" && (test.file === null || edits.some(({ path }) => path === test.file)),
  );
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
