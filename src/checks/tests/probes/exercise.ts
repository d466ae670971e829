import { isSource, kindOf } from "../../../core/file-kind.js";
import { stemOf } from "../../../core/paths.js";
import { subjectStem } from "../../../core/run/plan.js";
import { hasPassed } from "../../../core/verdict/test-run.js";
import type { Evidence } from "../../../core/verdict/verdict.js";
import { languageOf } from "../../../languages/registry.js";
import { filesOfTests, type PassedCheck, type TestsContext } from "../context.js";
import { exerciseEvidence } from "../rules/exercise.js";
import { outcomesIn } from "../rules/suite.js";
import type { ChangedCode } from "../split-change.js";

const MAX_ROUNDS = 10;
const READS_FILES = /^(open|read_?\w*|Read\w+|getsource\w*|include_str|exists\w*|grep|cat)$/;

/** What a run says that it loaded is believed only if nothing else changed that could stand in for a file, such as bytecode. */
export function watchedIn({ split: { code, codeSide, harness } }: TestsContext): string[] {
  const isPlain = harness.length === 0 && codeSide.every((path) => isSource(path) || kindOf(path) === "docs");
  return isPlain ? code.filter(changesWhatRuns).map(({ change }) => change.path) : [];
}

/** Shows that the checks load each changed file of this very tree: they were seen to, or they go red when it is broken. */
export async function probeExercise(context: TestsContext, trials: readonly PassedCheck[]): Promise<Evidence> {
  const { code, codeSide } = context.split;
  const shipped = code.filter(changesWhatRuns).map(({ change }) => change.path);
  const others = codeSide.filter((path) => !isSource(path) || kindOf(path) !== "shipped");
  // A test that the change turned green has loaded it, if it is the only file that differs and the test reads no file.
  if (
    codeSide.length === 1 &&
    trials.some(({ witnesses }) =>
      witnesses.some(({ source }) => source?.names.every((name) => !READS_FILES.test(name))),
    )
  )
    return {};

  const reported = new Set(trials.flatMap(({ candidate }) => candidate.run.loaded ?? []));
  const loaded = shipped.filter((path) => reported.has(path));
  const unseen = shipped.filter((path) => !reported.has(path));
  const unloaded: string[] = [];
  const batches = unseen.length > 0 ? [unseen] : [];
  for (let round = 0; round < MAX_ROUNDS && batches.length > 0; round++) {
    const batch = batches.shift() ?? [];
    const seen = await breakAndRun(context, trials, batch);
    if (seen === null) unloaded.push(...batch);
    else if (seen.length === 0 && batch.length > 1)
      batches.push(batch.slice(0, batch.length / 2), batch.slice(batch.length / 2));
    else {
      // The first broken file to load stops the run, and hides those that would have followed.
      const shown = seen.length > 0 ? seen : batch;
      loaded.push(...shown);
      if (shown.length < batch.length) batches.push(batch.filter((path) => !shown.includes(path)));
    }
  }
  return exerciseEvidence({ loaded, unloaded, untried: batches.flat(), others });
}

function changesWhatRuns({ change, before, after }: ChangedCode): boolean {
  if (change.status === "deleted" || kindOf(change.path) !== "shipped") return false;
  return (
    after === null ||
    (after.runtimeShape !== "" && (after.runtimeShape !== before?.runtimeShape || change.status === "renamed"))
  );
}

/** The broken files that showed their mark, or null if every check stayed green. */
async function breakAndRun(
  { repository, candidate, executor }: TestsContext,
  trials: readonly PassedCheck[],
  paths: readonly string[],
): Promise<string[] | null> {
  const markOf = (path: string): string => `cbc-broke-${paths.indexOf(path)}-on-purpose`;
  const edits = await Promise.all(
    paths.map(async (path) => ({
      path,
      content: broken(path, (await repository.read(candidate.commit, path)) ?? "", markOf(path)),
    })),
  );
  const commit = await repository.edit(candidate.commit, edits);
  const stems = new Set(paths.map(stemOf));

  const likely = trials.flatMap((trial) => {
    const tests = trial.candidate.run.tests.filter(({ file }) => file !== null && stems.has(subjectStem(file)));
    const files = filesOfTests([...tests, ...trial.witnesses.map(({ test }) => test)]);
    return files?.length ? [{ trial, files }] : [];
  });
  for (const { trial, files } of [...likely, ...trials.map((one) => ({ trial: one, files: null }))]) {
    const run = await executor.probe(trial.check, commit, "with the changed files broken", { files });
    const outcomeOf = outcomesIn(run);
    const isAsked = (file: string | null): boolean => files === null || files.includes(file ?? "");
    const printed = [run.log, ...run.tests.map(({ message }) => message)].join("\n");
    const seen = paths.filter((path) => printed.includes(markOf(path)));
    const turned = trial.candidate.run.tests.filter(
      (test) => hasPassed(test) && isAsked(test.file) && outcomeOf(test).is !== "passed",
    );
    // An id that holds an address is absent from any other run, so absence alone is no red.
    if (run.outcome === "finished" && turned.some((test) => seen.length > 0 || outcomeOf(test).is !== "absent"))
      return seen;
  }
  return null;
}

/** In a language that we do not know, a line of nonsense will do. */
function broken(path: string, text: string, mark: string): string {
  return languageOf(path)?.edits?.broken(text, mark) ?? `) ${mark} (\n${text}\n<script>) ${mark} (</script>\n`;
}
