import type { Check } from "../core/contract.js";
import type { Exit, Workspace } from "../core/ports/workspace.js";
import type { TestResult } from "../core/verdict/test-run.js";

/** The files of one commit. */
export interface Project {
  files: readonly string[];
  read(path: string): Promise<string | null>;
}

/** A test command that a project seems to have. */
export interface Detected {
  command: string;
  cwd: string;
}

export interface RunRequest {
  check: Check;
  /** The check's command, with its package scripts written out where that is possible. */
  command: string;
  project: Project;
  workspace: Workspace;
  /** Only these test files are of interest. A runner may run more. */
  files: readonly string[] | null;
  /** Of those files, only these tests are. A runner may run more. */
  only: readonly TestResult[] | null;
  /** A runner may stop once one of these has failed. */
  stopsAt: readonly TestResult[];
  /** It would help to know which of these files the run loads. */
  watch: readonly string[];
  /** Tests that crashed the last try, and must be left out so that the others get their turn. */
  skip: readonly TestResult[];
}

export type RawResult = Omit<TestResult, "id">;

export const ENDED_EARLY = "The process ended in the middle of this test.";

/** One run of a test command. */
export interface Session {
  command: string;
  env: Record<string, string>;
  onLine?: (line: string) => void;
  /** What was reported, and nothing inferred from the exit code. Null if the runner is not installed. */
  results(exit: Exit): Promise<RawResult[] | null>;
  /** Those of the watched files that were seen to be loaded. */
  loaded?(): string[];
  /** The output as a person would have seen it, where reporting made it unreadable. */
  log?(exit: Exit): string;
  /** Asked after `results`: another way to run the command, if that would tell more. Its results replace these. */
  again?(): Promise<Session | null>;
}

/** How to get a result per test out of one test runner. It reports, and decides nothing. */
export interface Runner {
  name: string;
  /** It seldom keeps every core busy, and has no build cache to warm. */
  isLight?: boolean;
  /** Whether one simple command, given as its words, starts this runner. */
  recognises(words: readonly string[]): boolean;
  prepare(request: RunRequest): Promise<Session>;
}
