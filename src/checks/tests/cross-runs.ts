// The old tests on the new code, and the new tests on the old.

import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { isNamedAsTest, isSource } from "../../core/file-kind.js";
import { isWithin } from "../../core/paths.js";
import type { FileEdit } from "../../core/ports/repository.js";
import { escapeRegExp } from "../../core/text.js";
import { byId, hasFailed, type TestResult, type TestRun } from "../../core/verdict/test-run.js";
import { onlyGainsTests } from "../../languages/outline/added-tests.js";
import { readSource } from "../../languages/outline/outline.js";
import { runnerNamed } from "../../runners/registry.js";
import { affectedTestFiles } from "./affected-tests.js";
import { PURPOSES, type TestsContext } from "./context.js";
import { withoutMissingApi, withRenames } from "./edits/adapt.js";
import { type ApiGap, missesApi, missingIn } from "./rules/api-change.js";
import { headline } from "./rules/failures.js";
import { brokenIn, isPartial, oldTestsRanFirst } from "./rules/order.js";
import { overlaid, overlaidByTest } from "./rules/suite.js";

export interface CrossRun {
  run: TestRun;
  /** What was run in the end. */
  commit: string;
}

export interface CrossRunPlan {
  purpose: string;
  commit: string;
  /** The commit and run that have these same tests, and those that have this same code. */
  sameTests: CrossRun;
  sameCode: CrossRun;
  gap: ApiGap;
  /** A test file's path on the side of the code. */
  counterpartOf(path: string): string;
  /** Where there are some, the files' other tests are known to fare as in `sameCode`. */
  only?: readonly TestResult[];
}

const MAX_ADAPTATIONS = 4;

/** `first` has the old tests. */
export async function crossRuns(
  context: TestsContext,
  check: Check,
  first: CrossRunPlan,
  second: CrossRunPlan,
): Promise<[CrossRun, CrossRun]> {
  const [baseline, { run }] = [first.sameTests.run, first.sameCode];
  const affected = await affectedTestFiles(context, check, baseline, run);
  const onlyAdds = affected.oldTests !== null && (await onlyAddsTests(context));
  const { hidesOrder, runsTestsInParallel } = runnerNamed(check.runner);
  const haveRun = onlyAdds && !hidesOrder && oldTestsRanFirst(baseline, run, affected.oldTests ?? []);
  const old = byId(baseline);
  const added = run.tests.filter(({ id }) => !old.has(id));
  const only = onlyAdds && runsTestsInParallel ? added : [];
  await expectCrossRun(context, check, second, affected.newTests);
  const oldTests = await crossRun(context, check, first, baseline, haveRun ? [] : affected.oldTests);
  const newTests = await crossRun(context, check, { ...second, only }, baseline, affected.newTests);
  await context.executor.dropExpected([PURPOSES.canary, PURPOSES.witnessAgain]);
  return [oldTests, newTests];
}

/** Before the candidate's run has ended, guesses which runs will follow it. */
export async function expectCrossRuns(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  onNewTests: (run: TestRun) => void,
): Promise<void> {
  const { split } = context;
  const newFiles = split.tests.filter((path) => isNamedAsTest(path) && isSource(path) && isWithin(check.cwd, path));
  const tests = newFiles.map((file): TestResult => ({ id: file, kind: "test", status: "passed", file, titles: [] }));
  const affected = await affectedTestFiles(context, check, baseline, { ...baseline, tests });
  const [withNew, withOld] = [split.newTestsOnOldCode, split.oldTestsOnNewCode];
  await expectCrossRun(context, check, { purpose: PURPOSES.newTests, commit: withNew }, affected.newTests, onNewTests);
  await expectCrossRun(context, check, { purpose: PURPOSES.oldTests, commit: withOld }, affected.oldTests);
}

async function expectCrossRun(
  context: TestsContext,
  check: Check,
  { purpose, commit }: Pick<CrossRunPlan, "purpose" | "commit">,
  affected: readonly string[] | null,
  onResult?: (run: TestRun) => void,
): Promise<void> {
  if ([context.contract.base, context.candidate.commit].includes(commit)) return;
  const files = await presentAt(context, commit, affected);
  if (files?.length !== 0) context.executor.expect(check, commit, purpose, { files }, onResult);
}

async function presentAt(
  { repository }: TestsContext,
  commit: string,
  paths: readonly string[] | null,
): Promise<string[] | null> {
  const present = new Set(await repository.files(commit));
  return paths?.filter((path) => present.has(path)) ?? null;
}

/** Whether all that the change does to the tests is to add some to files that were there. */
async function onlyAddsTests({ split, candidate }: TestsContext): Promise<boolean> {
  for (const path of split.tests) {
    const [before, after] = [await split.read(split.oldTestsOnNewCode, path), await split.read(candidate.commit, path)];
    if (!before || !after || !onlyGainsTests(before, after)) return false;
  }
  return split.harness.length === 0;
}

async function crossRun(
  context: TestsContext,
  check: Check,
  plan: CrossRunPlan,
  baseline: TestRun,
  affected: readonly string[] | null,
): Promise<CrossRun> {
  const { commit, sameTests, sameCode, purpose, only = [] } = plan;
  const known = [sameCode, sameTests].find((side) => side.commit === commit);
  if (known) return known;
  const files = await presentAt(context, commit, affected);
  const executor = only.length > 0 ? context.executor.narrowedTo(only) : context.executor;
  const first =
    files?.length === 0 ? { ...sameCode.run, tests: [] } : await executor.runTests(check, commit, purpose, { files });
  const adapted = await adapt(context, check, plan, { run: first, commit }, files);
  // A test may fail only for want of the files that usually run before it. Then it does so on its own side's code too.
  const suspects = isPartial(files, sameTests.run) ? brokenIn(adapted.run, [baseline, sameTests.run]) : [];
  if (suspects.length > 0) {
    const alone = await context.executor.runTests(check, sameTests.commit, "the same files on their own code", {
      files,
    });
    if (brokenIn(alone, [{ tests: suspects }]).length > 0) return crossRun(context, check, plan, baseline, null);
  }
  return {
    ...adapted,
    run: only.length > 0 ? overlaidByTest(sameCode.run, adapted.run) : overlaid(sameCode.run, adapted.run, affected),
  };
}

/** Where tests cannot even load, follows the renames and removes what uses a missing API, so that the rest can run. */
async function adapt(
  context: TestsContext,
  check: Check,
  plan: CrossRunPlan,
  first: CrossRun,
  files: string[] | null,
): Promise<CrossRun> {
  const { gap, purpose } = plan;
  const meetsRename = (test: TestResult): boolean =>
    missingIn({ ...gap, missing: new Set(gap.renamed.keys()), missingFiles: [] }, [], headline(test)) !== undefined;
  let current = first;
  for (let round = 0; round < MAX_ADAPTATIONS && current.run.outcome === "finished"; round++) {
    const stuck = current.run.tests.filter(
      (test) => hasFailed(test) && missesApi(test) && (test.kind === "load" || (round === 0 && meetsRename(test))),
    );
    const edits = await adaptations(context, plan, current.commit, stuck, round);
    if (edits.length === 0) break;
    const commit = await context.repository.edit(current.commit, edits);
    const run = await context.executor.runTests(check, commit, `${purpose}, adapted`, { files });
    if (run.outcome !== "finished") break;
    current = { run, commit };
  }
  if (current === first) return first;
  // The tests that were taken out are still those that could not load.
  const loads = first.run.tests.filter(
    ({ kind, id }) => kind === "load" && !current.run.tests.some((test) => test.id === id),
  );
  return { ...current, run: { ...current.run, tests: [...current.run.tests, ...loads] } };
}

async function adaptations(
  { split }: TestsContext,
  plan: CrossRunPlan,
  commit: string,
  stuck: readonly TestResult[],
  round: number,
): Promise<FileEdit[]> {
  const { gap, sameCode, sameTests } = plan;
  const errors = stuck.map(({ message }) => message).join("\n");
  const candidates = unique([...split.tests, ...sameTests.run.tests.flatMap(({ file }) => file ?? [])]);
  const isStuck = (path: string): boolean =>
    stuck.some(({ file }) => file === path || (isWithin(file ?? "", path) && split.tests.includes(path))) ||
    errorLines(path, errors).length > 0;
  const edits: FileEdit[] = [];
  for (const path of candidates.filter(isStuck)) {
    const source = await split.read(commit, path);
    if (!source) continue;
    const renamed =
      round === 0 ? withRenames(source, await split.read(sameCode.commit, plan.counterpartOf(path)), gap) : source.text;
    const hasLoaded = !stuck.some(({ kind }) => kind === "load");
    // A compiler's complaints are about the text as it was, so they count only while that is unchanged.
    const lines = renamed === source.text && source.language.isCompiled ? errorLines(path, errors) : [];
    const reread = renamed === source.text ? source : await readSource(path, renamed);
    const content = hasLoaded || !reread ? renamed : withoutMissingApi(reread, gap, lines);
    if (content !== source.text) edits.push({ path, content });
  }
  return edits;
}

function errorLines(path: string, errors: string): number[] {
  const withoutWarnings = errors.replace(/^(warning|note|help)\b.*(\n[ \d].*)*/gm, "");
  return [...withoutWarnings.matchAll(new RegExp(`(?<![\\w/-])${escapeRegExp(path)}:(\\d+):\\d+`, "g"))].map(
    ([, line]) => Number(line),
  );
}
