import type { Contract } from "../contract.js";
import type { Candidate } from "../events.js";
import type { TestRun } from "../test-run.js";
import type { Evidence } from "../verdict.js";

/** Hears of each run of a check as it happens. `purpose` says which tree it ran on, and why. */
export interface CheckObserver {
  started(name: string, purpose: string): Promise<void>;
  finished(name: string, purpose: string, run: TestRun): Promise<void>;
}

export interface Hearing {
  contract: Contract;
  observer: CheckObserver;
  /** When it aborts, running checks are ended and the judge rejects with its reason. */
  signal: AbortSignal;
}

/** Gathers evidence by running checks. The verdict is not its to give. */
export interface Judge {
  /** What the checks say of the base: what fails already, and whether an agent could help at all. */
  survey(hearing: Hearing): Promise<Evidence>;
  examine(hearing: Hearing, candidate: Candidate): Promise<Evidence>;
}

/** Remembers baselines. The key holds everything that a run depends on. */
export interface RunCache {
  get(key: string): Promise<TestRun | null>;
  put(key: string, run: TestRun): Promise<void>;
}
