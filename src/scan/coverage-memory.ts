import { Memory } from "./memory.js";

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
export function recallCoverage(folder: string, key: string, commands: readonly string[]): CoverageRecord | null {
  const record = new Memory<CoverageRecord>(folder, "coverage").read().get(key);
  return record?.commands.every((command) => commands.includes(command)) ? record : null;
}

export function hasAnyCoverage(folder: string): boolean {
  return new Memory<CoverageRecord>(folder, "coverage").read().size > 0;
}

export function rememberCoverage(folder: string, key: string, record: CoverageRecord): void {
  const memory = new Memory<CoverageRecord>(folder, "coverage");
  const others = [...memory.read()].filter(([known]) => known !== key);
  memory.write([...others.slice(1 - MAX_RECORDS), [key, record]]);
}
