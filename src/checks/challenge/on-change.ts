import {
  type ChallengeOutcome,
  isSameTest,
  notChallenged,
  type SortedChallenge,
  type TestId,
} from "../../core/challenge/facts.js";
import type { Candidate } from "../../core/ledger/events.js";
import { nameOf } from "../../core/paths.js";
import { UnreadableSourceError } from "../../languages/syntax/tree.js";
import { RERUNS } from "../tests/rules/flakiness.js";
import { splitChange } from "../tests/split-change.js";
import { batchesOf, checksFor } from "./checks-for.js";
import { type ChallengeContext, nameSourcesFor, testFilesOf } from "./context.js";
import { type Batch, type Observed, observe } from "./observe.js";
import { outcomeOf } from "./rules/counting.js";
import { failedWith, type Observation, speaksFor, withFlakiness } from "./rules/observation.js";
import { withOnly } from "./rules/trimming.js";

const GRACE_SECONDS = 60;
const SLOWDOWN = 10;

export async function runOnChange(
  context: ChallengeContext,
  sorted: SortedChallenge,
  candidate: Candidate,
): Promise<ChallengeOutcome> {
  const observations: Observation[] = [];
  for (const batch of await batchesFor(context, sorted, sorted.tests)) {
    const first = await observeChange(context, batch, candidate);
    if (first.outcome === "timed_out") {
      const message = `Its file ended on the base, and not within ${Math.round(batch.check.timeout_seconds)} s on the change.`;
      observations.push(...batch.paths.map((path) => failedWith({ path, name: nameOf(path) }, message)));
      continue;
    }
    if (first.outcome !== "finished") return notChallenged(`the check "${batch.check.name}" could not start`);
    const fails = ({ status, ...test }: Observation): boolean =>
      status === "failed" && sorted.tests.some((counted) => isSameTest(counted, test));
    const runs = [first.observations];
    while (runs.length <= RERUNS.failure && runs.at(-1)?.some(fails)) runs.push(await first.again());
    observations.push(...withFlakiness(runs));
  }
  return outcomeOf(sorted.tests, observations, await nameSourcesFor(context, observations));
}

/** With the project's old tests and harness, so that the change's own can neither steer the run nor clash with it. */
async function observeChange(context: ChallengeContext, batch: Batch, candidate: Candidate): Promise<Observed> {
  const purpose = "the challenger's tests";
  const commit = await splitChange({ ...context, candidate }).then(
    ({ oldTestsOnNewCode }) => oldTestsOnNewCode,
    (error: unknown) => {
      if (error instanceof UnreadableSourceError) return candidate.commit;
      throw error;
    },
  );
  const observed = await observe(context, batch, commit, purpose);
  const unloaded = ({ observations }: Observed): number =>
    observations.filter(({ status }) => status === "unloaded").length;
  if (commit === candidate.commit || unloaded(observed) === 0) return observed;
  // The old tests may no longer fit the code.
  const asItIs = await observe(context, batch, candidate.commit, `${purpose}, beside the change's own`);
  return asItIs.outcome === "finished" && unloaded(asItIs) < unloaded(observed) ? asItIs : observed;
}

export async function addTests(
  context: ChallengeContext,
  sorted: SortedChallenge,
  candidate: Candidate,
  kept: readonly TestId[],
): Promise<string | null> {
  const files = new Map(context.files);
  for (const [path, source] of await testFilesOf(context))
    if (source)
      files.set(
        path,
        withOnly(source, kept, [...sorted.tests, ...sorted.dropped], source.language.edits.emptyStatement),
      );

  // An import that only the other tests needed may not load, or not compile.
  const runs: Observed[] = [];
  for (const batch of await batchesFor(context, sorted, kept))
    runs.push(await observe({ ...context, files }, batch, candidate.commit, "the challenger's tests to keep"));
  const observations = runs.flatMap((run) => run.observations);
  const passes = (test: TestId): boolean =>
    observations.some((seen) => speaksFor(seen, test) && seen.status === "passed");
  if (!kept.every(passes) || observations.some(({ status }) => status === "failed")) return null;

  const own = new Set(candidate.changes.map(({ path }) => path));
  const edits = [...new Map(runs.flatMap((run) => [...run.files]))].filter(([path]) => !own.has(path));
  return context.repository.edit(
    candidate.commit,
    edits.map(([path, content]) => ({ path, content })),
  );
}

/** The files of these tests, each with the check that ran it on the base, and the time that it may take now. */
async function batchesFor(
  context: ChallengeContext,
  sorted: SortedChallenge,
  wanted: readonly TestId[],
): Promise<Batch[]> {
  const limit = GRACE_SECONDS + SLOWDOWN * sorted.run_seconds;
  const files = [...(await testFilesOf(context))].filter(([path]) => wanted.some((test) => test.path === path));
  return batchesOf(
    files.map(([path, source]) => {
      const name = sorted.tests.find((test) => test.path === path)?.check;
      const check = checksFor(context.contract.checks, path, source).find((one) => one.name === name);
      return { path, check: check && { ...check, timeout_seconds: Math.min(check.timeout_seconds, limit) } };
    }),
  );
}
