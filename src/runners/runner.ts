import type { Check } from "../core/contract.js";
import type { Coverage } from "../core/coverage/formats.js";
import type { Exit, Workspace } from "../core/ports/workspace.js";
import type { TestResult } from "../core/verdict/test-run.js";
import type { Language } from "../languages/language.js";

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
  /** The check's command, with its package scripts expanded where that is possible. */
  command: string;
  project: Project;
  workspace: Workspace;
  /** Only these test files are of interest. A runner may run more. */
  files: readonly string[] | null;
  /** Of those files, only these tests are. A runner may run more. */
  only: readonly TestResult[] | null;
  /** The likely failures, the likeliest first. A runner may stop once one of them has failed. */
  stopsAt: readonly TestResult[];
  /** Tests that crashed the last try, and must be left out so that the others run. */
  skip: readonly TestResult[];
}

/** One command that starts a runner, and the test files that it is to run in place of its own choice. */
export interface Selection {
  /** As written. */
  words: readonly string[];
  /** From the folder that the command runs in. */
  files: readonly string[];
  /** Whether the word at this index names test files, or a folder of them. */
  namesTests: (at: number) => boolean;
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
  /** Whether the runner has stopped at one of `stopsAt`. It must say so where it was asked for every file. */
  hasStopped?(): boolean;
  /** Whether the runner ended before its tests did, where no result need show that. */
  isCutOff?(): boolean;
  /** The output as a person would have seen it, where reporting made it unreadable. */
  log?(exit: Exit): string;
  /** Called after `results`: another way to run the command, if that would tell more. Its results replace these. */
  fallback?(): Promise<Session | null>;
}

/** How a runner is asked for coverage. A file of its language that is in no report was never loaded. */
export interface CoverageSetup {
  /** Rewrites the part of the test command that starts the runner, so that it writes a report into `folder`. */
  step?(text: string, folder: string): string;
  env?(folder: string, root: string, given: Readonly<Record<string, string>>): Record<string, string>;
  /** The reports are in this folder below `folder`. */
  subfolder?: string;
  /** The reports' paths start from the check's folder. */
  isRelativeToCheck?: boolean;
  /** Reads what the runner left in `folder`, where that is no report in a usual format. */
  readRaw?(folder: string, root: string, project: Project): Promise<RawCoverage>;
  /** What to do if no report appears. */
  remedy?: string;
}

export interface RawCoverage {
  coverage: Coverage;
  /** Files that ran in some other form, with no source map back to their text. */
  transformed: Set<string>;
}

/**
 * All that cbc knows of one test runner. It reports, and decides nothing. It starts no process: `run.ts` runs the
 * session's command, applies the time limit, and runs it again after a crash.
 */
export interface Runner {
  /** What a check's `runner` calls it. Contracts store it, so it never changes. */
  name: string;
  /** A runner with none is generic: it may run code of any language, and is detected only where nothing else is. */
  language?: Language;
  /** The official Docker image that has its toolchain, for a remote sandbox. */
  image?: string;
  /** It seldom keeps every core busy and has no build cache to warm, so other work may run beside it. */
  isLight?: boolean;
  /** It takes seconds to start, so a few tests are run first only where the suite is longer than usual. */
  isSlowToStart?: boolean;
  /** Each workspace has its own build cache, which may take minutes to fill. So its runs take turns in one. */
  buildsPerWorkspace?: boolean;
  /** It runs the tests of a file at the same time, so none can count on another. */
  runsTestsInParallel?: boolean;
  /** Whether two test files run in one process, where a test may leave state behind for those of the other. */
  sharesProcess?: (one: string, other: string) => boolean;
  /** Its results do not come in the order in which the tests ran. */
  hidesOrder?: boolean;
  /** Its files run apart and in no fixed order, so a whole run can start with `stopsAt`, and stop there. */
  ordersFiles?: boolean;
  /** False for a command that would run all its tests, whichever files it is asked for. */
  canNarrow?: (command: string) => boolean;
  /** Its processes take no part in its language's watching, so which changed statements ran is not known. */
  isUnwatched?: boolean;
  /** Whether one simple command, given as its words, starts this runner. */
  recognises(words: readonly string[]): boolean;
  /** The test commands of a project that declares none. */
  detect?(project: Project): Promise<Detected[]>;
  /** Files in a check's folder that say how this runner, and no other, runs the tests. */
  settingsFiles?: readonly string[];
  /** Where a command names the folder that it works in: the same without that, to be run there. */
  inOwnFolder?: (command: string) => Detected | null;
  /** The commands with which a user installs a project's packages, by the file that shows each to be the one. */
  installs?: Readonly<Record<string, string>>;
  /** In a project with none of those files, the command that takes a package's name. */
  installOne?: string;
  prepare(request: RunRequest): Promise<Session>;
  /** Without it, coverage is listed under "not checked". */
  coverage?: CoverageSetup;
  /** The command for these test files, where the check's own may not collect them. Paths start from its folder. */
  commandFor?(files: readonly string[]): string;
  /** The words that run a selection's files, with the command's other settings. Without it, the command must collect them. */
  select?: (selection: Selection) => string[];
  /** The imports with which a test that cbc writes gets its test function, if not its language's usual ones. */
  testImports?: readonly string[];
}
