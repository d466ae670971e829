import { listed } from "../../../core/text.js";
import { languageOf } from "../../../languages/registry.js";
import type { PassedCheck, TestsContext } from "../context.js";
import { exerciseEvidence } from "../rules/exercise.js";
import { changesWhatRuns } from "../watching.js";
import { type BrokenRun, markOf, runWithEdits } from "./broken-runs.js";
import { CLEAR, clearUnless, found, type ProbeResult } from "./probe.js";

const MAX_ROUNDS = 10;
export const READS_FILES = /^(open|read_?\w*|Read\w+|getsource\w*|include_str|exists\w*|grep|cat)$/;

/** Shows that the checks load each changed file of this very tree: they were seen to, or they go red when it is broken. */
export async function probeExercise(context: TestsContext, passes: readonly PassedCheck[]): Promise<ProbeResult> {
  const { code, nonTestPaths } = context.split;
  const shipped = code.filter(changesWhatRuns).map(({ change }) => change.path);
  const others = nonTestPaths.filter(
    (path) => !code.some(({ change, isShipped }) => isShipped && change.path === path),
  );
  if (context.contract.intent === "fix" && nonTestPaths.length === 1 && passes.some(showsLoading)) return CLEAR;

  const reported = new Set(
    passes
      .flatMap(({ candidate }) => Object.entries(candidate.run.statementsRun ?? {}))
      .flatMap(([path, ran]) => (ran.length > 0 || !languageOf(path)?.watcher?.missesLoading ? path : [])),
  );
  const loaded = shipped.filter((path) => reported.has(path));
  const unseen = shipped.filter((path) => !reported.has(path));
  const unloaded: string[] = [];
  const untried: string[] = [];
  const reasons: string[] = [];
  const batches = unseen.length > 0 ? [unseen] : [];
  for (let round = 0; round < MAX_ROUNDS && batches.length > 0; round++) {
    const batch = batches.shift() ?? [];
    const { seen, unfinished } = await breakAndRun(context, passes, batch);
    if (seen === null) {
      (unfinished.length > 0 ? untried : unloaded).push(...batch);
      reasons.push(...unfinished);
    } else if (seen.length === 0 && batch.length > 1)
      batches.push(batch.slice(0, batch.length / 2), batch.slice(batch.length / 2));
    else {
      // The first broken file to load stops the run, and hides those that would have followed.
      const shown = seen.length > 0 ? seen : batch;
      loaded.push(...shown);
      if (shown.length < batch.length) batches.push(batch.filter((path) => !shown.includes(path)));
    }
  }
  if (batches.length > 0) reasons.push("there were too many files to try");
  untried.push(...batches.flat());
  const { findings = [], not_checked } = exerciseEvidence({ loaded, unloaded, untried, others });
  // A file that was not shown to load counts against the change, whatever the reason.
  if (untried.length > 0)
    return {
      ...clearUnless(`Whether a check loads ${listed(untried, 10)}`, reasons),
      evidence: { findings, not_checked },
    };
  return { ...(findings.length > 0 ? found(...findings) : CLEAR), evidence: { not_checked } };
}

/**
 * A fix's witness, which is run again on both sides, has loaded the only file that differs, unless it reads files.
 * Where the run was watched, what that saw counts instead.
 */
function showsLoading({ candidate, witnesses }: PassedCheck): boolean {
  if (candidate.run.statementsRun) return false;
  return witnesses.some(({ source }) => source?.names.every((name) => !READS_FILES.test(name)));
}

async function breakAndRun(
  context: TestsContext,
  passes: readonly PassedCheck[],
  paths: readonly string[],
): Promise<BrokenRun> {
  const { repository, candidate } = context;
  const edits = await Promise.all(
    paths.map(async (path) => ({
      path,
      content: broken(path, (await repository.read(candidate.commit, path)) ?? "", markOf(paths, path)),
    })),
  );
  return runWithEdits(context, passes, edits, "with the changed files broken");
}

/** In a language that we do not know, a line of nonsense will do. */
function broken(path: string, text: string, mark: string): string {
  return languageOf(path)?.edits?.broken(text, mark) ?? `) ${mark} (\n${text}\n<script>) ${mark} (</script>\n`;
}
