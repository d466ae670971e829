import { UsageError } from "../errors.js";
import type { Arming, CiCheck, Observation, PullRequest, PullRequestLink } from "../forge/facts.js";
import type { Issue } from "../forge/issue.js";
import type { Candidate } from "../ledger/events.js";
import type { Carried, ChangeRequest } from "../run/carried.js";
import type { RunState } from "../run/run-state.js";

/** The forge cannot be asked now, or will not do it yet. The same call may succeed later. */
export class ForgeBusyError extends UsageError {
  /** When it says that it may be asked again. */
  readonly retryAt: string | null;

  constructor(message: string, retryAt: string | null = null) {
    super(message, `Try again ${retryAt ? `after ${retryAt}` : "later"}.`);
    this.retryAt = retryAt;
  }
}

export interface PullRequestText {
  title: string;
  body: string;
}

/** The merge of one commit, and of no other. */
export interface MergeRequest {
  number: number;
  commit: string;
  /** The body of the commit that the merge makes. Without one, the forge writes its own. */
  message?: string;
}

/**
 * One repository's pull requests, which GitLab calls merge requests. Every call is safe to repeat. What may fix itself is a `ForgeBusyError`, and what
 * takes a person any other `UsageError`.
 */
export interface Forge {
  /** The open pull request from this branch. */
  find(branch: string): Promise<PullRequestLink | null>;
  /** Gives the branch's open pull request this text, or else opens one. */
  offer(branch: string, text: PullRequestText): Promise<PullRequestLink>;
  read(number: number): Promise<PullRequest>;
  close(number: number): Promise<void>;
  /** Sets our own status on the commit to success. */
  setStatus(commit: string, description: string): Promise<void>;
  /**
   * Everybody else's. With the number of the commit's pull request, also those on the forge's own merge of it, as in a
   * merge queue. Once all have finished, one that failed has the relevant part of its log.
   */
  checks(commit: string, number?: number): Promise<CiCheck[]>;
  rerun(id: number): Promise<void>;
  /** Has the forge merge once the branch's protection is satisfied. It never merges where nothing is required. */
  arm(request: MergeRequest): Promise<Arming>;
  disarm(number: number): Promise<void>;
  merge(request: MergeRequest): Promise<void>;
  /** Someone who may write to the repository and has approved this very commit, unless such a person wants changes. */
  approver(number: number, commit: string): Promise<string | null>;
  /** The oldest review that still asks for changes, from someone who may write, apart from those with these ids. */
  changeRequest(number: number, answered: readonly number[]): Promise<ChangeRequest | null>;
  /** Null if that number is a pull request's. */
  issue(number: number): Promise<Issue | null>;
}

/** A task's branch and pull request on a forge. Nothing here writes to any other branch, or to the user's checkout. */
export interface Publisher {
  forge: Forge;
  observe(run: RunState): Promise<Observation>;
  /** The candidate's edits on another base. Null if that holds them all already. */
  rebase(run: RunState, candidate: Candidate, onto: string): Promise<Carried | null>;
  /** The commit to push, with exactly the candidate's tree. */
  prepareCommit(run: RunState, candidate: Candidate): Promise<string>;
  /**
   * Pushes it, vouches for it and offers it. It refuses to replace a commit that the task did not push, and opens no pull
   * request if `assertLeaseHeld` rejects.
   */
  offer(run: RunState, commit: string, assertLeaseHeld: () => Promise<void>): Promise<PullRequestLink>;
  mergeRequest(run: RunState): Promise<MergeRequest>;
  deleteBranch(run: RunState): Promise<void>;
}
