// The base sorts a challenger's tests. What the challenger said of them is not asked.
import type { ChallengeTest, Dropped, SortedChallenge } from "../../core/challenge/facts.js";
import { excerpt } from "../../core/text.js";
import type { Source } from "../../languages/outline/outline.js";
import { RERUNS, usesRandomness } from "../tests/rules/flakiness.js";
import { batchesOf, checksFor } from "./checks-for.js";
import { type ChallengeContext, nameSourcesFor, sourceOf, testFilesOf } from "./context.js";
import { observe } from "./observe.js";
import { assertsSomething } from "./rules/assertions.js";
import { sortOnBase } from "./rules/counting.js";
import { nameOfTest, type Observation, withFlakiness } from "./rules/observation.js";

type Sorted = Omit<ChallengeTest, "check"> | Dropped;

const MAX_SOURCE_CHARS = 3000;

export async function sortTests(context: ChallengeContext): Promise<SortedChallenge> {
  const { checks, base } = context.contract;
  const tests: ChallengeTest[] = [];
  const dropped: Dropped[] = [];
  const testFiles = await testFilesOf(context);
  const unrun = new Map([...testFiles.keys()].map((path) => [path, "no check's runner collects it"]));
  let run_seconds = 0;

  // Each file goes to the first of its checks that gives a result for it.
  for (const choice of checks.keys()) {
    const waiting = [...testFiles].filter(([path]) => unrun.has(path));
    const chosen = waiting.map(([path, source]) => ({ path, check: checksFor(checks, path, source)[choice] }));
    for (const batch of batchesOf(chosen)) {
      const first = await observe(context, batch, base, "the challenger's tests on the old code");
      if (first.outcome !== "finished") {
        const reason =
          first.outcome === "timed_out" ? "it did not end in time on the base" : "its check could not start";
        for (const path of batch.paths) unrun.set(path, reason);
        continue;
      }
      run_seconds = Math.max(run_seconds, first.seconds);
      const isRandom = batch.paths.some((path) => usesRandomness(testFiles.get(path)?.asScript().names ?? []));
      const reruns = first.observations.length === 0 ? 0 : isRandom ? RERUNS.randomWitness : RERUNS.witness;
      const runs = [first.observations];
      while (runs.length <= reruns) runs.push(await first.again());

      const observations = withFlakiness(runs);
      for (const { path } of observations) unrun.delete(path);
      for (const sorted of await sortEach(context, observations, testFiles))
        if ("reason" in sorted) dropped.push(sorted);
        else tests.push({ ...sorted, check: batch.check.name });
    }
  }
  dropped.push(...[...unrun].map(([path, reason]) => ({ path, name: null, reason })));
  tests.sort((a, b) => a.path.localeCompare(b.path) || (a.line ?? 0) - (b.line ?? 0));
  const why = dropped[0] ? `, such as ${dropped[0].name ?? dropped[0].path}: ${dropped[0].reason}` : "";
  return { tests, dropped, problem: tests.length > 0 ? null : `none is usable${why}`, run_seconds };
}

async function sortEach(
  context: ChallengeContext,
  observations: readonly Observation[],
  testFiles: ReadonlyMap<string, Source | null>,
): Promise<Sorted[]> {
  const { repository, contract, files } = context;
  const sources = await nameSourcesFor(context, observations);
  const sorted: Sorted[] = [];
  for (const [path, source] of testFiles) {
    // In a file that the project had, the tests that it had are not the challenger's.
    const old = await sourceOf(path, await repository.read(contract.base, path));
    const assertions = source?.asScript().assertions ?? [];
    const text = files.get(path) ?? "";
    for (const seen of observations.filter((one) => one.path === path)) {
      const { name } = seen;
      const test = source?.tests.find((one) => nameOfTest(one) === name);
      if (old?.tests.some((one) => nameOfTest(one) === name && one.shape === test?.shape)) continue;
      const place = sortOnBase(seen, !source || !test || assertsSomething(test, source, assertions), sources);
      const written = excerpt(text.slice(test && text.lastIndexOf("\n", test.start) + 1, test?.end), MAX_SOURCE_CHARS);
      sorted.push(
        "reason" in place
          ? { path, name, ...place }
          : { path, name, ...place, line: test?.line ?? null, source: written },
      );
    }
  }
  return sorted;
}
