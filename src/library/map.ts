// The base's map, as the gate sees it.
import { join } from "node:path";
import type { Contract } from "../core/contract.js";
import type { Rater } from "../core/ports/map.js";
import type { Repository } from "../core/ports/repository.js";
import { isMapped, type Measures, type Rating, rate } from "../core/zone.js";
import { type CoverageRecord, hasAnyCoverage, recallCoverage } from "../scan/coverage-memory.js";
import { factsOf } from "../scan/file-facts.js";
import { recentCommits } from "../scan/history.js";
import { type Blob, blobsOf, codeDigest } from "../scan/tree.js";
import type { Shadow } from "../system/shadow.js";
import { gistOf } from "./checks.js";

/** What it takes to map one base. */
export interface Survey {
  /** The store's folder. */
  home: string;
  site: { shadow: Shadow; repository: Repository };
  contract: Contract;
}

export function mapFolder({ home, site }: Survey): string {
  return join(home, "work", site.shadow.key, "map");
}

export function commandsOf({ checks }: Contract): string[] {
  return checks.map((check) => `${check.cwd}: ${gistOf(check)}`);
}

export async function knownCoverage(survey: Survey, blobs?: readonly Blob[]): Promise<CoverageRecord | null> {
  const { site, contract } = survey;
  if (!hasAnyCoverage(mapFolder(survey))) return null;
  const digest = codeDigest(blobs ?? (await blobsOf(site.shadow.git, contract.base)));
  return recallCoverage(mapFolder(survey), digest, commandsOf(contract));
}

/** Coverage comes only from a scan of the same code, so that judging a change never runs the tests once more. */
export function raterFor(survey: Survey): Rater {
  const { site, contract } = survey;
  const { zones } = contract.policy;
  return async (paths) => {
    const mapped = paths.filter(isMapped);
    if (mapped.length === 0) return [];
    const shares = new Map((await knownCoverage(survey))?.shares);
    const churn = await recentCommits(site.shadow, contract.base, zones.churn_days, mapFolder(survey));
    const ratings: Rating[] = [];
    for (const path of mapped) {
      const text = await site.repository.read(contract.base, path);
      if (text === null) continue;
      const { complexity } = await factsOf(path, text, true);
      const measures: Measures = {
        complexity,
        coverage: shares.get(path) ?? null,
        commits: churn && (churn.get(path) ?? 0),
      };
      const { zone, rule } = rate(measures, zones);
      ratings.push({ path, zone, rule, ...measures });
    }
    return ratings;
  };
}
