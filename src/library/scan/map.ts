// The base's map, as the gate sees it.

import { join } from "node:path";
import type { Contract } from "../../core/contract.js";
import { isSource, kindOf } from "../../core/file-kind.js";
import { onlyGainsTests } from "../../core/map/added-tests.js";
import { memoised } from "../../core/memoised.js";
import type { Outline } from "../../core/outline.js";
import type { Rater } from "../../core/ports/map.js";
import type { Repository } from "../../core/ports/repository.js";
import { ADDED_TESTS, isMapped, type Measures, type Rating, rate } from "../../core/verdict/zone.js";
import { readSource } from "../../languages/outline/outline.js";
import { nullIfUnreadable } from "../../languages/syntax/tree.js";
import { ScanCache } from "../../scan/cache.js";
import { type CoverageRecord, cachedCoverage, hasAnyCoverage } from "../../scan/coverage-cache.js";
import { factsOf } from "../../scan/file-facts.js";
import { recentCommits } from "../../scan/history.js";
import { type Blob, blobsOf, codeDigest } from "../../scan/tree.js";
import type { ObjectStore } from "../../system/git/object-store.js";
import { commandWithoutWrappers } from "../contract/checks.js";

/** The measures that depend on the commit alone, and so can be cached. */
type CommitMeasures = Omit<Measures, "coverage">;

const MAX_CACHED = 2000;

/** What it takes to map one base. */
export interface MapTarget {
  /** The store's folder. */
  home: string;
  project: { objectStore: ObjectStore; repository: Repository };
  contract: Contract;
}

export function mapFolder({ home, project }: MapTarget): string {
  return join(home, "work", project.objectStore.key, "map");
}

export function commandsOf({ checks }: Contract): string[] {
  return checks.map((check) => `${check.cwd}: ${commandWithoutWrappers(check)}`);
}

export async function knownCoverage(target: MapTarget, blobs?: readonly Blob[]): Promise<CoverageRecord | null> {
  const { project, contract } = target;
  if (!hasAnyCoverage(mapFolder(target))) return null;
  const digest = codeDigest(blobs ?? (await blobsOf(project.objectStore.git, contract.base)));
  return cachedCoverage(mapFolder(target), digest, commandsOf(contract));
}

/** Coverage comes only from a scan of the same code, so that judging a change never runs the tests once more. */
export function raterFor(target: MapTarget): Rater {
  const { project, contract } = target;
  const { zones } = contract.policy;
  const history = memoised(() =>
    recentCommits(project.objectStore, contract.base, zones.churn_days, mapFolder(target)),
  );
  const cache = new ScanCache<CommitMeasures>(mapFolder(target), "measures");

  async function measure(path: string): Promise<CommitMeasures | null> {
    const [bytes, churn] = await Promise.all([project.repository.bytes(contract.base, path), history()]);
    if (bytes === null) return null;
    return { complexity: (await factsOf(path, bytes, true)).complexity, commits: churn && (churn.get(path) ?? 0) };
  }

  async function gainsTests(path: string, head: string): Promise<boolean> {
    const outlineAt = async (commit: string): Promise<Outline | null> =>
      readSource(path, (await project.repository.read(commit, path)) ?? "").catch(nullIfUnreadable);
    const [before, after] = [await outlineAt(contract.base), await outlineAt(head)];
    return before !== null && after !== null && onlyGainsTests(before, after);
  }

  async function rateMapped(mapped: readonly string[]): Promise<Rating[]> {
    if (mapped.length === 0) return [];
    const shares = new Map((await knownCoverage(target))?.shares);
    const known = cache.read();
    const sizeBefore = known.size;
    const ratings: Rating[] = [];
    for (const path of mapped) {
      const key = `${contract.base} ${zones.churn_days} ${path}`;
      const ofCommit = known.get(key) ?? (await measure(path));
      if (!ofCommit) continue;
      // History that is missing may be fetched.
      if (ofCommit.commits !== null) known.set(key, ofCommit);
      const measures: Measures = { ...ofCommit, coverage: shares.get(path) ?? null };
      const { zone, rule } = rate(measures, zones);
      ratings.push({ path, zone, rule, ...measures });
    }
    if (known.size > sizeBefore) cache.write([...known].slice(-MAX_CACHED));
    return ratings;
  }

  return async (paths, head) => {
    const ratings = await rateMapped(paths.filter(isMapped));
    // Beside a RED file it would change nothing, and a large test file takes long to read.
    if (head === undefined || ratings.some(({ zone }) => zone === "RED")) return ratings;
    for (const path of paths)
      if (kindOf(path) === "test" && isSource(path) && (await gainsTests(path, head)))
        ratings.push({ path, ...ADDED_TESTS });
    return ratings;
  };
}
