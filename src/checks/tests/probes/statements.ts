import { unique } from "../../../core/collections.js";
import { listed } from "../../../core/text.js";
import { hasFailed, hasPassed, type TestRun } from "../../../core/verdict/test-run.js";
import type { WatchedLines } from "../../../core/verdict/verdict.js";
import { languageWith } from "../../../languages/registry.js";
import { lastOwnLine } from "../../../languages/syntax/statements.js";
import { filesOfTests, type PassedCheck, type TestsContext } from "../context.js";
import { noneRun, type StatementPlace, someNotRun, witnessesRunNothing } from "../rules/statements.js";
import { type ChangedFile, changesWhatRuns } from "../watching.js";
import { type BrokenRun, runWithEdits } from "./broken-runs.js";
import { READS_FILES } from "./exercise.js";
import { CLEAR, clearUnless, found, type ProbeResult } from "./probe.js";

/** Reads from the candidate's own runs which of the changed statements ran. It runs more only before it refuses. */
export async function probeStatements(context: TestsContext, passes: readonly PassedCheck[]): Promise<ProbeResult> {
  const files = context.split.changedFiles;
  const runs = passes.map(({ candidate }) => candidate.run);
  const watchable = files.filter(
    ({ path, statements }) => statements.length > 0 && context.languageWith("watcher", path),
  );
  // A file that we cannot parse, such as a Vue component, has no statements here. To ask lists it as not checked.
  for (const { change } of context.split.code.filter((file) => !file.after && changesWhatRuns(file)))
    context.languageWith("watcher", change.path);
  const isSeen = ({ path }: ChangedFile): boolean => runs.some(({ statementsRun }) => statementsRun?.[path]);
  const [measured, unseen] = [watchable.filter(isSeen), watchable.filter((file) => !isSeen(file))];
  const unmeasured = (some: readonly ChangedFile[], why: readonly string[]): ProbeResult =>
    clearUnless(
      `Which changed statements of ${listed(
        some.map(({ path }) => path),
        10,
      )} run`,
      some.length > 0 ? why : [],
    );
  const gap = unmeasured(unseen, ["no check was seen to load it while they were watched"]);
  if (measured.length === 0) return gap;

  const places = measured.flatMap((file) => file.places);
  const ran = placesRun(measured, runs);
  const watched_lines = measured.map((file) => watchedLinesOf(file, ran));
  const mayHaveRunElsewhere = files.some(
    (file) => file.changesTopLevel || (file.statements.length > 0 && !watchable.includes(file)),
  );
  if (ran.size === 0 && !mayHaveRunElsewhere) {
    // A process that clears its environment is not watched.
    const { seen, unfinished } = await runWithFailures(context, passes, watchable);
    if (seen !== null)
      return unmeasured(watchable, ["a test runs some of them in a process that could not be watched"]);
    const all = watchable.flatMap((file) => file.places);
    const findings = noneRun(context.contract, all);
    return { ...unmeasured(watchable, unfinished), evidence: { findings, watched_lines } };
  }
  if (ran.size > 0 && !mayHaveRunElsewhere) {
    if (await ranOnlyInFailingTests(context, passes, measured, ran)) return found(...noneRun(context.contract, places));
    if (unseen.length === 0 && (await witnessesMissThem(context, passes, measured)))
      return found(witnessesRunNothing(places));
  }
  const findings = someNotRun(places.filter((place) => !ran.has(place)));
  if (gap.kind === "inconclusive") return { ...gap, evidence: { findings, watched_lines } };
  return { ...(findings.length > 0 ? found(...findings) : CLEAR), evidence: { watched_lines } };
}

/** A line with several statements has run only if they all have. */
function watchedLinesOf({ path, statements, places }: ChangedFile, ran: ReadonlySet<StatementPlace>): WatchedLines {
  const linesOf = (hasRun: boolean): number[] =>
    unique(
      statements
        .filter((_, at) => places[at] !== undefined && ran.has(places[at]) === hasRun)
        .flatMap((node) =>
          Array.from({ length: lastOwnLine(node) - node.line + 1 }, (_, offset) => node.line + offset),
        ),
    );
  const notRun = new Set(linesOf(false));
  return { path, ran: linesOf(true).filter((line) => !notRun.has(line)), not_run: [...notRun] };
}

function placesRun(files: readonly ChangedFile[], runs: readonly TestRun[]): Set<StatementPlace> {
  return new Set(
    files.flatMap(({ path, places }) =>
      runs.flatMap((run) => run.statementsRun?.[path] ?? []).flatMap((at) => places[at] ?? []),
    ),
  );
}

function runWithFailures(
  context: TestsContext,
  passes: readonly PassedCheck[],
  files: readonly ChangedFile[],
): Promise<BrokenRun> {
  const edits = files.map((file) => ({
    path: file.path,
    content: languageWith("watcher", file.path)?.watcher.failingAt(file) ?? file.root.tree.text,
  }));
  return runWithEdits(context, passes, edits, "with the changed statements broken");
}

/** The tests that fail on both sides seldom reach a change, so a run of their files alone mostly settles this. */
async function ranOnlyInFailingTests(
  context: TestsContext,
  passes: readonly PassedCheck[],
  files: readonly ChangedFile[],
  ran: ReadonlySet<StatementPlace>,
): Promise<boolean> {
  const { executor, candidate } = context;
  const statements = context.split.changedFiles;
  for (const {
    check,
    candidate: { run },
    witnesses,
  } of passes) {
    if (placesRun(files, [run]).size === 0) continue;
    const failing = run.tests.filter((test) => hasFailed(test) && test.kind === "test");
    if (failing.length === 0 || witnesses.length > 0) return false;
    const alone = await executor
      .narrowedTo(failing)
      .runTests(check, candidate.commit, "what the failing tests run", { files: filesOfTests(failing), statements });
    if (placesRun(files, [alone]).size < ran.size) return false;
    const passing = filesOfTests(run.tests.filter(hasPassed));
    const rest = await executor.runTests(check, candidate.commit, "without the failing tests", {
      files: passing,
      skip: failing,
      statements,
    });
    if (rest.outcome !== "finished" || placesRun(files, [rest]).size > 0) return false;
  }
  return true;
}

/** A witness that fails on the old code's behaviour has run the new code. One that only lacks a name there may mock it. */
async function witnessesMissThem(
  context: TestsContext,
  passes: readonly PassedCheck[],
  files: readonly ChangedFile[],
): Promise<boolean> {
  const { contract, split, executor, candidate } = context;
  const onlyFunctionsChanged = split.nonTestPaths.every((path) => files.some((file) => file.path === path));
  const all = passes.flatMap(({ witnesses }) => witnesses);
  const mayMiss =
    all.length > 0 && all.every(({ weak, source }) => weak || source?.names.some((name) => READS_FILES.test(name)));
  if (contract.intent !== "fix" || !onlyFunctionsChanged || !mayMiss) return false;
  for (const { check, witnesses } of passes.filter((pass) => pass.witnesses.length > 0)) {
    const tests = witnesses.map(({ test }) => test);
    const options = { files: filesOfTests(tests), statements: context.split.changedFiles };
    const run = await executor.narrowedTo(tests).runTests(check, candidate.commit, "what the witnesses run", options);
    if (run.outcome !== "finished" || run.tests.some(hasFailed) || placesRun(files, [run]).size > 0) return false;
  }
  return true;
}
