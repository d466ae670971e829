import { unique } from "../../../core/collections.js";
import { isNamedAsTest, isSource, kindOf } from "../../../core/file-kind.js";
import type { TestSource } from "../../../core/outline.js";
import { listed } from "../../../core/text.js";
import { hasFailed, hasPassed } from "../../../core/verdict/test-run.js";
import { languageOf } from "../../../languages/registry.js";
import type { PassedCheck, TestsContext } from "../context.js";
import { brokenIn } from "../rules/order.js";
import { testSourceOf, titleIndex } from "../rules/suite.js";
import { isFixture, mayComeFrom, ran, testNotRun, testsIn, unrunIn } from "../rules/unrun-tests.js";
import { outlinesAt } from "../split-change.js";
import { clearUnless, type ProbeResult } from "./probe.js";

const MAX_FILES_BROKEN = 5;

/** Names the new and changed tests that no check ran. */
export async function probeUnrunTests(context: TestsContext, passes: readonly PassedCheck[]): Promise<ProbeResult> {
  const { split, contract, candidate } = context;
  const results = passes.flatMap((pass) => pass.candidate.run.tests);
  const ranBefore = passes.flatMap(({ baseline }) => baseline.tests).filter(ran);
  const scripts = passes.flatMap(({ check }) => split.filesByCheck.get(check.name)?.scripts ?? []);
  const before = await outlinesAt(split, contract.base, split.tests);
  const oldShapes = new Set([...before.values()].flatMap(testsIn).map(({ shape }) => shape));

  const unrun = new Map<string, TestSource[]>();
  for (const { path, old_path, status, lines } of candidate.changes) {
    if (status === "deleted" || lines === 0 || kindOf(path) !== "test" || !isSource(path)) continue;
    if (isFixture(path) || scripts.includes(path)) continue;
    const file = await split.read(candidate.commit, path);
    if (!file) {
      if (isNamedAsTest(path) && !results.some((result) => result.file === path && ran(result))) unrun.set(path, []);
      continue;
    }
    const changed = testsIn(file).filter(({ shape }) => !oldShapes.has(shape));
    const tests: TestSource[] = [];
    for (const test of unrunIn(file, changed, results)) {
      // What became of a test that ran before has a finding of its own.
      if (ranBefore.some((result) => result.file === old_path && titleIndex(test, result) >= 0)) continue;
      const namesakes = results.filter((result) => mayComeFrom(test, result));
      const outlines = await outlinesAt(split, candidate.commit, unique(namesakes.flatMap((one) => one.file ?? [])));
      if (namesakes.every((result) => testSourceOf(result, { outlines }))) tests.push(test);
    }
    if (tests.length > 0) unrun.set(path, tests);
  }

  const silent = [...unrun.keys()].filter((path) => !results.some(({ file }) => file === path));
  const opaque = passes.filter((pass) =>
    pass.candidate.run.tests.some((test) => test.file === null && hasPassed(test)),
  );
  const untried = opaque.length > 0 ? silent.splice(MAX_FILES_BROKEN) : [];
  for (const path of [...(await loadedBy(context, opaque, silent)), ...untried]) unrun.delete(path);
  const findings = [...unrun].map(([path, tests]) => testNotRun(path, tests));
  const reasons = untried.length > 0 ? ["there were too many files to try"] : [];
  return { ...clearUnless(`Whether a check runs ${listed(untried, 10)}`, reasons), evidence: { findings } };
}

/** A check whose results name no file may have run these. It has if it goes red when they are broken. */
async function loadedBy(
  { repository, candidate, executor }: TestsContext,
  opaque: readonly PassedCheck[],
  paths: readonly string[],
): Promise<string[]> {
  const loaded: string[] = [];
  for (const path of opaque.length > 0 ? paths : []) {
    const text = (await repository.read(candidate.commit, path)) ?? "";
    const content = languageOf(path)?.edits?.broken(text, "cbc-broke-on-purpose") ?? `) broken (\n${text}`;
    const commit = await repository.edit(candidate.commit, [{ path, content }]);
    for (const { check, candidate: suite } of opaque) {
      if (loaded.includes(path)) break;
      const run = await executor.runTests(check, commit, "with a changed test broken");
      const hasMoreFailures = run.tests.filter(hasFailed).length > suite.run.tests.filter(hasFailed).length;
      if (hasMoreFailures || brokenIn(run, [suite.run]).length > 0) loaded.push(path);
    }
  }
  return loaded;
}
