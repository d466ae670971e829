import { ScanCache } from "./cache.js";

/** The coverage of one state of the code. */
export interface CoverageRecord {
  /** What the tests were run with. Empty for a report that the user gave. */
  commands: string[];
  /** For each file that was measured, the percentage of its lines that ran. */
  shares: [string, number][];
  gaps: string[];
}

/** Enough for a few branches at once. */
const MAX_RECORDS = 8;

/** A record holds only for the same code and tests, and only for a run that has all the checks that it was measured with. */
export function cachedCoverage(folder: string, key: string, commands: readonly string[]): CoverageRecord | null {
  const record = new ScanCache<CoverageRecord>(folder, "coverage").read().get(key);
  return record?.commands.every((command) => commands.includes(command)) ? record : null;
}

export function hasAnyCoverage(folder: string): boolean {
  return new ScanCache<CoverageRecord>(folder, "coverage").read().size > 0;
}

export function cacheCoverage(folder: string, key: string, record: CoverageRecord): void {
  const cache = new ScanCache<CoverageRecord>(folder, "coverage");
  const others = [...cache.read()].filter(([known]) => known !== key);
  cache.write([...others.slice(1 - MAX_RECORDS), [key, record]]);
}
