// The changed statements of shipped code, as the candidate's run watches them.
import type { Check } from "../../core/contract.js";
import { type Finding, isBlocking } from "../../core/verdict/finding.js";
import { hasFailed, type TestRun } from "../../core/verdict/test-run.js";
import { changedStatements, type FileVersions } from "../../languages/syntax/changed-statements.js";
import type { WatchedFile } from "../../languages/watcher.js";
import { filesOfTests, type TestsContext } from "./context.js";
import { failuresAgainst } from "./rules/failures.js";
import type { StatementPlace } from "./rules/statements.js";
import { outcomesIn } from "./rules/suite.js";
import type { ChangedCode } from "./split-change.js";

export interface ChangedFile extends WatchedFile {
  /** Of each of its `statements`. */
  places: StatementPlace[];
  /** Those have run once the file is loaded. */
  changesTopLevel: boolean;
}

const WATCHED_RERUNS = 3;

export function versionsOf({ before, after }: ChangedCode): FileVersions {
  return {
    before: before?.root ?? null,
    after: after?.root ?? null,
    isIgnored: (node) =>
      [before, after].some((source) => source?.inlineTests.has(node)) ||
      (after ?? before)?.language.outline.isErased?.(node) === true,
  };
}

export function changedFilesIn(code: readonly ChangedCode[]): ChangedFile[] {
  return changedStatements(code.map(versionsOf)).flatMap((changed, at): ChangedFile[] => {
    const file = code[at];
    if (!file?.after || !file.isShipped || (changed.length === 0 && !changesWhatRuns(file))) return [];
    const { path, root } = file.after;
    const inFunctions = changed.filter(({ functionName }) => functionName !== null);
    return [
      {
        path,
        root,
        statements: inFunctions.map(({ node }) => node),
        places: inFunctions.map(({ node, functionName }) => ({ path, line: node.line, functionName })),
        changesTopLevel: inFunctions.length < changed.length,
      },
    ];
  });
}

export function changesWhatRuns({ change, isShipped, before, after }: ChangedCode): boolean {
  if (change.status === "deleted" || !isShipped) return false;
  return (
    after === null ||
    (after.runtimeShape !== "" && (after.runtimeShape !== before?.runtimeShape || change.status === "renamed"))
  );
}

/**
 * Whether the run's new failures come from the calls that watching adds, as where a test compares a function's text.
 * They do if they pass unwatched, and fail each time that they are watched. One that `findings` blame has failed unwatched.
 */
export async function failsOnlyWhenWatched(
  context: TestsContext,
  check: Check,
  { baseline, run, findings }: { baseline: TestRun; run: TestRun; findings: readonly Finding[] },
): Promise<boolean> {
  const failures = failuresAgainst(baseline, run)
    .filter(({ before }) => check.origin === "oracle" || !before || !hasFailed(before))
    .map(({ test }) => test);
  const wasRerun = check.origin !== "oracle" && failures.every(({ kind }) => kind !== "load");
  const isDoubted = wasRerun ? findings.filter(isBlocking).every(({ rule }) => rule === "flaky") : true;
  if (!run.statementsRun || failures.length === 0 || !findings.some(isBlocking) || !isDoubted) return false;

  const stillFailing = async (purpose: string, statements: readonly WatchedFile[]): Promise<number> => {
    const again = await context.executor.runTests(check, context.candidate.commit, purpose, {
      files: filesOfTests(failures),
      statements,
    });
    const outcomeOf = outcomesIn(again);
    return failures.filter((test) => again.outcome !== "finished" || outcomeOf(test).is === "failed").length;
  };
  if (!wasRerun && (await stillFailing("candidate again", [])) > 0) return false;
  for (let round = 0; round < WATCHED_RERUNS; round++)
    if ((await stillFailing("candidate again, watched", context.split.changedFiles)) === 0) return false;
  return true;
}
