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

/** Gathers evidence by running checks. The verdict is not its to give. */
export interface Judge {
  /** What the checks say of the base: what fails already, and whether an agent could help at all. */
  checkBase(request: JudgeRequest): Promise<Evidence>;
  checkCandidate(request: JudgeRequest, candidate: Candidate): Promise<Evidence>;
}

/** Remembers baselines. The key holds everything that a run depends on. */
export interface TestRunCache {
  get(key: string): Promise<TestRun | null>;
  put(key: string, run: TestRun): Promise<void>;
}

export interface DatedEvidence {
  evidence: Evidence;
  at: string;
}

/** Remembers what the checks showed of a tree. Putting null forgets it. */
export interface EvidenceCache {
  get(key: string): Promise<DatedEvidence | null>;
  put(key: string, known: DatedEvidence | null): Promise<void>;
}
