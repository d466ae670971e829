import type { Check } from "../../../core/contract.js";
import { stemOf } from "../../../core/paths.js";
import type { FileEdit } from "../../../core/ports/repository.js";
import { subjectStem } from "../../../core/run/plan.js";
import { hasPassed, type TestResult } from "../../../core/verdict/test-run.js";
import { filesOfTests, type PassedCheck, type TestsContext } from "../context.js";
import { rerunUntil, usingRandomness } from "../reruns.js";
import { mayAllBeChance, RERUNS } from "../rules/flakiness.js";
import { outcomesIn } from "../rules/suite.js";
import { whyUnfinished } from "./probe.js";

export interface BrokenRun {
  /** The broken files that showed their mark, or null if no check went red. */
  seen: string[] | null;
  unfinished: string[];
}

/** A commit in which these files are broken on purpose. */
interface Breakage {
  commit: string;
  paths: readonly string[];
  purpose: string;
}

export function markOf(paths: readonly string[], path: string): string {
  return `cbc-broke-${paths.indexOf(path)}-on-purpose`;
}

/** Runs the checks on the candidate with files that are broken on purpose, the likeliest tests first, until one goes red. */
export async function runWithEdits(
  context: TestsContext,
  passes: readonly PassedCheck[],
  edits: readonly FileEdit[],
  purpose: string,
): Promise<BrokenRun> {
  const paths = edits.map(({ path }) => path);
  const commit = await context.repository.edit(context.candidate.commit, edits);
  const stems = new Set(paths.map(stemOf));

  const unfinished: string[] = [];
  const likely = passes.flatMap((pass) => {
    const tests = pass.candidate.run.tests.filter(({ file }) => file !== null && stems.has(subjectStem(file)));
    const files = filesOfTests([...tests, ...pass.witnesses.map(({ test }) => test)]);
    return files?.length ? [{ pass, files }] : [];
  });
  for (const { pass, files } of [...likely, ...passes.map((one) => ({ pass: one, files: null }))]) {
    const passing = pass.candidate.run.tests.filter(
      (test) => hasPassed(test) && (files === null || files.includes(test.file ?? "")),
    );
    const run = await runUntilRed(context, pass.check, { commit, paths, purpose }, files, passing);
    unfinished.push(...run.unfinished);
    if (run.seen) return { seen: run.seen, unfinished };
  }
  return { seen: null, unfinished };
}

async function runUntilRed(
  context: TestsContext,
  check: Check,
  breakage: Breakage,
  files: string[] | null,
  passing: readonly TestResult[],
): Promise<BrokenRun> {
  const { commit, paths, purpose } = breakage;
  // One failure answers for one file, and thousands may take far longer to report than the suite takes to pass.
  const stopsAt = paths.length === 1 ? passing : [];
  const run = await context.executor.runTests(check, commit, purpose, { files, stopsAt });
  if (run.outcome !== "finished") return { seen: null, unfinished: whyUnfinished(run) };
  const outcomeOf = outcomesIn(run);
  const printed = [run.log, ...run.tests.map(({ message }) => message)].join("\n");
  const seen = paths.filter((path) => printed.includes(markOf(paths, path)));
  const turned = passing.filter((test) => outcomeOf(test).is !== "passed");
  // An id that holds an address is absent from any other run, so absence alone is no red.
  const red = seen.length > 0 ? turned : turned.filter((test) => outcomeOf(test).is !== "absent");

  const doubted = seen.length === 0 && mayAllBeChance(red.map(outcomeOf)) ? red : [];
  const random = await usingRandomness(context, context.candidate.commit, doubted);
  const times = random.length > 0 ? RERUNS.flaky : RERUNS.failure;
  const flaky = await rerunUntil(context, check, "passed", doubted, { commit, purpose, times, scope: "tests" });
  const others = passing.filter((test) => !flaky.has(test));
  if (flaky.size > 0 && flaky.size === red.length && run.stoppedEarly)
    return runUntilRed(context, check, breakage, files, others);
  return { seen: red.length > flaky.size ? seen : null, unfinished: [] };
}
