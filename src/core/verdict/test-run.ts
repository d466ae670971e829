import { isWithin } from "../paths.js";
import type { Barrier } from "../ports/workspace.js";
import type { CheckSummary } from "./verdict.js";

export interface TestResult {
  /** Unique within its run, but not stable between trees: it may hold a row number or an expected value. */
  id: string;
  /**
   * `script` is a whole file or command that gives only an exit code. `load` is a file that could not be loaded or
   * compiled, so that none of its tests ran. `exit` is a runner that failed though no test did.
   */
  kind: "test" | "script" | "load" | "exit";
  /** `xfailed` is marked as expected to fail, and did. */
  status: "passed" | "failed" | "skipped" | "xfailed";
  /** Relative to the repository's root. */
  file: string | null;
  /** From the outermost suite to the test or row. */
  titles: string[];
  /** Where the test is declared. */
  line?: number;
  /** How long it took under Maven; under Cargo, the average of its target. */
  seconds?: number;
  /** What went wrong, with the stack if there is one. */
  message?: string;
  /** The two sides of the equality that failed, as literals of the test's language, where they are plain values. */
  compared?: (string | null)[];
  /** It failed in a fixture or hook, so its own body never ran. */
  inSetup?: boolean;
  /** It took the process down, and with it the tests that had not run yet. */
  crashed?: boolean;
  /** What it fails for want of, in the workspace. */
  lack?: Lack;
}

export interface Lack {
  /** A barrier stands for an ignored file. */
  kind: Barrier | "package" | "download" | "variable" | "network" | "unknown";
  /** As it follows "cannot run without". */
  what: string;
  /** The line or command that supplies it. */
  remedy: string;
  /** Otherwise the code may be at fault, and a change may fix that. */
  isCertain: boolean;
}

/** For each watched file that was seen to be loaded, which of its watched statements ran, by their places in its list. */
export type StatementsRun = Record<string, number[]>;

export interface TestRun {
  outcome: "finished" | "timed_out" | "tool_missing" | "setup_failed";
  tests: TestResult[];
  log: string;
  /** What the command exited with, which is all that a plain run of it would have told. */
  exitCode?: number | null;
  /** It was asked to stop at a likely failure, and did. The tests that it did not reach are missing. */
  stoppedEarly?: true;
  /** A crash ended it, and the tests that it did not reach could not be run either. */
  isCutOff?: true;
  /** Set where statements were watched. */
  statementsRun?: StatementsRun;
  seconds: number;
  cached: boolean;
}

/** A command line has a limit, so where more tests are asked for, it names just their files. */
export const MAX_NAMED_TESTS = 300;

export function hasFailed(test: TestResult): boolean {
  return test.status === "failed";
}

export function hasPassed(test: TestResult): boolean {
  return test.status === "passed";
}

export function byId(run: Pick<TestRun, "tests">): Map<string, TestResult> {
  return new Map(run.tests.map((test) => [test.id, test]));
}

/** The failure to load that kept a test's file from running, if there is one. With no file, it covers them all. */
export function loadFailureOf(run: Pick<TestRun, "tests">, file: string | null): TestResult | undefined {
  return run.tests.find(
    (test) => test.kind === "load" && hasFailed(test) && isWithin(test.file ?? "", file ?? test.file ?? ""),
  );
}

export function titleOf({ titles, file }: TestResult): string {
  return titles.join(" > ").replace(" > [", "[") || (file ?? "the test run");
}

export function summarise(name: string, run: TestRun): CheckSummary {
  const count = (...statuses: TestResult["status"][]): number =>
    run.tests.filter((test) => statuses.includes(test.status)).length;
  const unfinished = run.outcome === "timed_out" ? "timed_out" : "not_run";
  return {
    name,
    status: run.outcome !== "finished" ? unfinished : count("failed") > 0 ? "failed" : "passed",
    duration_seconds: run.seconds,
    tests: run.tests.some((test) => test.kind === "test" || test.kind === "load")
      ? { passed: count("passed"), failed: count("failed"), skipped: count("skipped", "xfailed") }
      : null,
  };
}
