import type { Contract } from "../contract.js";
import type { Candidate } from "../ledger/events.js";
import type { TestRun } from "../verdict/test-run.js";
import type { CheckSummary, Evidence } from "../verdict/verdict.js";

/** Is told of each run of a check as it happens. `purpose` says which tree it ran on, and why. */
export interface CheckObserver {
  started(name: string, purpose: string): Promise<void>;
  finished(summary: CheckSummary, purpose: string, run: Pick<TestRun, "log" | "cached" | "exitCode">): Promise<void>;
}

export interface JudgeRequest {
  contract: Contract;
  observer: CheckObserver;
  /** When it aborts, running checks are ended and the judge rejects with its reason. */
  signal: AbortSignal;
}

/** Some tests that fare otherwise in a workspace than for the user, and why. */
export interface Difference {
  check: string;
  message: string;
  remedy: string;
}

export interface BaseReport extends Evidence {
  differences?: Difference[];
  /** Some checks were left for later. */
  isPartial?: boolean;
}

/** Gathers evidence by running checks. The verdict is not its to give. */
export interface Judge {
  /**
   * What the checks say of the base: what fails already, and whether an agent could help at all. With `runsPlainly`,
   * each is also run in the user's checkout, to compare. With `mayDefer`, a long one that is known to run here is left out.
   */
  checkBase(request: JudgeRequest, options?: { runsPlainly?: boolean; mayDefer?: boolean }): Promise<BaseReport>;
  checkCandidate(request: JudgeRequest, candidate: Candidate): Promise<Evidence>;
}

/** Remembers baselines. The key holds everything that a run depends on. */
export interface TestRunCache {
  get(key: string): Promise<TestRun | null>;
  put(key: string, run: TestRun, group?: string): Promise<void>;
  /** The run that was last put in this group, under whichever key. */
  latestIn(group: string): Promise<TestRun | null>;
}

export interface DatedEvidence {
  evidence: Evidence;
  at: string;
  /** Of the workspaces that showed it. */
  fingerprint: string;
}

/** Remembers what the checks showed of a tree. Putting null forgets it. */
export interface EvidenceCache {
  get(key: string): Promise<DatedEvidence | null>;
  put(key: string, known: DatedEvidence | null): Promise<void>;
}
