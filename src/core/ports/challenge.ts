import type { ChallengeOutcome, Dropped, SortedChallenge, TestId } from "../challenge/facts.js";
import type { Candidate } from "../ledger/events.js";
import type { JudgeRequest } from "./judge.js";

export interface ChallengeRequest extends JudgeRequest {
  /** The text of each file that the challenger left, by its path. */
  files: ReadonlyMap<string, string>;
}

/** Runs a challenger's tests as the checks run the project's own, and no others. They never become part of a candidate here. */
export interface ChallengeRunner {
  sort(request: ChallengeRequest): Promise<SortedChallenge>;
  run(request: ChallengeRequest, sorted: SortedChallenge, candidate: Candidate): Promise<ChallengeOutcome>;
  /** A commit of the candidate with the challenge's files, from which all tests but `kept` are taken out. Null if those then fail. */
  add(
    request: ChallengeRequest,
    sorted: SortedChallenge,
    candidate: Candidate,
    kept: readonly TestId[],
  ): Promise<string | null>;
}

export interface WrittenChallenge {
  files: { path: string; text: string }[];
  dropped: Dropped[];
}

/** Remembers what one challenger wrote, for runs that share no task. */
export interface ChallengeCache {
  get(key: string): Promise<WrittenChallenge | null>;
  put(key: string, written: WrittenChallenge): Promise<void>;
}
