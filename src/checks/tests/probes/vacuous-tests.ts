import { groupBy, unique } from "../../../core/collections.js";
import { isSource, kindOf } from "../../../core/file-kind.js";
import type { TestSource } from "../../../core/outline.js";
import type { Finding } from "../../../core/verdict/finding.js";
import { byId, hasPassed, type TestResult } from "../../../core/verdict/test-run.js";
import type { Source } from "../../../languages/outline/outline.js";
import { complexityOf, nameOfFunction } from "../../../languages/syntax/complexity.js";
import type { SyntaxNode } from "../../../languages/syntax/node.js";
import { statementNodes } from "../../../languages/syntax/statements.js";
import { filesOfTests, type PassedCheck, type TestsContext } from "../context.js";
import { groupsOf, outcomesIn } from "../rules/suite.js";
import { expectsError, mayCall, namesCalledBy, vacuousTest } from "../rules/vacuous-tests.js";
import { outlinesAt } from "../split-change.js";
import { clearUnless, type ProbeResult, whyUnfinished } from "./probe.js";

const MAX_TESTS = 50;
const MAX_FILES_READ = 60;

interface NewTest {
  source: TestSource;
  results: TestResult[];
  callees: Callee[];
}

interface Callee {
  name: string;
  file: Source;
  firstStatement: SyntaxNode;
}

/** Breaks the functions that the new tests call, changed or not, and names the tests that still pass. */
export async function probeVacuousTests(context: TestsContext, passes: readonly PassedCheck[]): Promise<ProbeResult> {
  const { repository, candidate, executor } = context;
  const findings: Finding[] = [];
  const reasons: string[] = [];
  for (const pass of passes) {
    const tests = await newTestsOf(context, pass);
    if (tests.length === 0) continue;
    const callees = tests.flatMap((test) => test.callees);
    const edits = [...groupBy(callees, ({ file }) => file)].map(([{ path, root, text, language }, own]) => {
      const statements = unique(own.map(({ firstStatement }) => firstStatement)).sort((a, b) => a.start - b.start);
      return { path, content: language.watcher?.failingAt({ path, root, statements }) ?? text };
    });
    const results = tests.flatMap((test) => test.results);
    const commit = await repository.edit(candidate.commit, edits);
    const run = await executor
      .narrowedTo(results)
      .runTests(pass.check, commit, "new tests with their code broken", { files: filesOfTests(results) });
    reasons.push(...whyUnfinished(run));
    const outcomeOf = outcomesIn(run);
    for (const { source, callees: own } of tests.filter((one) =>
      one.results.every((it) => outcomeOf(it).is === "passed"),
    ))
      findings.push(vacuousTest(pass.check.name, source, unique(own.map(({ name }) => name))));
  }
  return { ...clearUnless("Whether the new tests notice broken code", reasons), evidence: { findings } };
}

/** The new tests that pass, call shipped code, and are no witnesses: those have been seen to fail. */
async function newTestsOf(context: TestsContext, { baseline, candidate, witnesses }: PassedCheck): Promise<NewTest[]> {
  const { split, contract, repository } = context;
  const { commit } = context.candidate;
  const before = await outlinesAt(split, contract.base, split.tests);
  const oldShapes = new Set([...before.values()].flatMap(({ tests }) => tests.map(({ shape }) => shape)));
  const known = new Set([...byId(baseline).keys(), ...witnesses.map(({ test }) => test.id)]);
  // In a compiled language, the run would cost a build, and one test's crash would end it.
  const changed = await outlinesAt(split, commit, split.tests);
  const tests = groupsOf(candidate).flatMap(({ source, results }) => {
    const file = source && changed.get(source.path);
    if (!source || !file?.language.watcher || file.language.isCompiled || expectsError(source)) return [];
    const isNew = !oldShapes.has(source.shape) && results.every((result) => !known.has(result.id));
    return isNew && results.every(hasPassed) ? [{ source, results, file, called: namesCalledBy(source, file) }] : [];
  });
  if (tests.length === 0) return [];

  const importedNames = tests.flatMap(({ file }) => file.imports.flatMap(({ module }) => module.split(/[./]/)));
  const mentioning = await repository.filesMentioning(commit, unique(tests.flatMap(({ called }) => called)));
  const closeness = (path: string): number => path.split(/[./]/).filter((word) => importedNames.includes(word)).length;
  const paths = mentioning
    .filter((path) => isSource(path) && kindOf(path) === "shipped" && closeness(path) > 0)
    .sort((a, b) => closeness(b) - closeness(a));
  const functions = [...(await outlinesAt(split, commit, paths.slice(0, MAX_FILES_READ))).values()].flatMap(calleesIn);
  return tests
    .slice(0, MAX_TESTS)
    .map(({ source, results, file, called }) => ({
      source,
      results,
      callees: functions.filter(
        (one) =>
          one.file.language === file.language &&
          called.includes(one.name) &&
          mayCall(source, file, one.file, one.firstStatement),
      ),
    }))
    .filter(({ callees }) => callees.length > 0);
}

function calleesIn(file: Source): Callee[] {
  return complexityOf(file.root).outermost.flatMap((node) => {
    const [name, [firstStatement]] = [nameOfFunction(node), statementNodes(node)];
    return name !== null && firstStatement ? [{ name, file, firstStatement }] : [];
  });
}
