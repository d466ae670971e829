import type { Check } from "../core/contract.js";
import type { Hearing, RunCache } from "../core/ports/judge.js";
import type { Repository } from "../core/ports/repository.js";
import { SetupError, type Workspaces } from "../core/ports/workspace.js";
import type { KnownSecrets } from "../core/secrets/known.js";
import type { TestResult, TestRun } from "../core/verdict/test-run.js";
import { projectAt } from "../runners/detect.js";
import { runCheck } from "../runners/run.js";
import type { RunRequest } from "../runners/runner.js";
import { isIsolated } from "./background.js";

export interface Facilities {
  repository: Repository;
  workspaces: Workspaces;
  cache: RunCache;
  knownSecretsIn: KnownSecrets;
  readBlob(id: string): Promise<string>;
}

export interface ProbeOptions extends Partial<Pick<RunRequest, "files" | "stopsAt" | "watch">> {
  /** Files to put in the workspace that belong to no commit. */
  writes?: ReadonlyMap<string, string>;
}

const PROBE_GRACE_SECONDS = 60;
const PROBE_SLOWDOWN = 10;

const lastInLine = new Map<string, Promise<unknown>>();

function inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
  const turn = (lastInLine.get(key) ?? Promise.resolve()).then(work);
  lastInLine.set(
    key,
    Promise.allSettled([turn]).then(() => {}),
  );
  return turn;
}

/** A workspace that could not be set up, as a run. Any other error is thrown again. */
export function failedSetup(error: unknown): TestRun {
  if (!(error instanceof SetupError)) throw error;
  return { outcome: "setup_failed", tests: [], log: `${error.log}\n${error.message}`, seconds: 0, cached: false };
}

/** Runs checks on commits, each time in a clean workspace, and tells the observer. */
export class TestExecutor {
  private readonly facilities: Facilities;
  private readonly hearing: Hearing;
  /** The longest that each check has taken as a whole. */
  private usualSeconds = new Map<string, number>();
  private seenLoaded = new Set<string>();
  private only: readonly TestResult[] | null = null;

  constructor(facilities: Facilities, hearing: Hearing) {
    this.facilities = facilities;
    this.hearing = hearing;
  }

  /** The same bench, with another observer and signal. */
  under(hearing: Hearing): TestExecutor {
    const bench = new TestExecutor(this.facilities, hearing);
    bench.usualSeconds = this.usualSeconds;
    bench.seenLoaded = this.seenLoaded;
    return bench;
  }

  /** The same bench, on which a probe need run no other tests than these. */
  narrowedTo(tests: readonly TestResult[]): TestExecutor {
    const bench = this.under(this.hearing);
    bench.only = tests;
    return bench;
  }

  /** The check on the base, run once for each tree, contract and toolchain. */
  async baseline(check: Check, { fresh = false } = {}): Promise<TestRun> {
    const { base } = this.hearing.contract;
    const known = fresh ? null : await this.facilities.cache.get(await this.keyOf(check, base));
    if (known) return this.observed(check, "baseline", async () => ({ ...known, cached: true }));
    return this.whole(check, base, "baseline");
  }

  /** All of the check, as its owner declared it. Of a detected command, only the tests count. */
  async whole(check: Check, commit: string, purpose: string, watch?: readonly string[]): Promise<TestRun> {
    const run = await this.observed(check, purpose, () =>
      this.execute(check, commit, check.origin === "detected", { watch }),
    );
    this.usualSeconds.set(check.name, Math.max(run.seconds, this.usualSeconds.get(check.name) ?? 0));
    for (const path of run.loaded ?? []) this.seenLoaded.add(`${commit} ${path}`);
    // Today's candidate is often tomorrow's base.
    if (run.outcome === "finished")
      await this.facilities.cache.put(await this.keyOf(check, commit), { ...run, loaded: undefined });
    return run;
  }

  /** Whether a whole run of this commit was seen to load the file. */
  hasLoaded(commit: string, path: string): boolean {
    return this.seenLoaded.has(`${commit} ${path}`);
  }

  /** The check's tests alone, on a tree that was made to answer a question. */
  probe(check: Check, commit: string, purpose: string, options: ProbeOptions = {}): Promise<TestRun> {
    return this.observed(check, purpose, async () => {
      // Old code may well hang under a new test, and that need not cost the whole of the check's deadline.
      const patience =
        PROBE_GRACE_SECONDS + PROBE_SLOWDOWN * (this.usualSeconds.get(check.name) ?? Number.POSITIVE_INFINITY);
      const run = await this.execute(
        { ...check, timeout_seconds: Math.min(check.timeout_seconds, patience) },
        commit,
        true,
        options,
      );
      // A part of the suite may well miss a coverage threshold that the whole meets.
      return options.files ? { ...run, tests: run.tests.filter(({ kind }) => kind !== "exit") } : run;
    });
  }

  private async keyOf(check: Check, commit: string): Promise<string> {
    const { repository, workspaces } = this.facilities;
    const { tree } = await repository.revision(commit);
    return JSON.stringify([tree, check, this.hearing.contract.environment, await workspaces.fingerprint()]);
  }

  private async observed(check: Check, purpose: string, work: () => Promise<TestRun>): Promise<TestRun> {
    const { observer, signal } = this.hearing;
    signal.throwIfAborted();
    await observer.started(check.name, purpose);
    const run = await work();
    await observer.finished(check.name, purpose, run);
    signal.throwIfAborted();
    return run;
  }

  private async execute(
    check: Check,
    commit: string,
    testsOnly: boolean,
    { files = null, stopsAt = [], watch = [], writes }: ProbeOptions,
  ): Promise<TestRun> {
    const { repository, workspaces } = this.facilities;
    const { contract, signal } = this.hearing;
    const only = files && this.only;
    const project = await projectAt(repository, commit);
    const run = (): Promise<TestRun> =>
      workspaces.use("check", commit, async (workspace) => {
        for (const [path, content] of writes ?? []) await workspace.write(path, content);
        return runCheck({ check, project, workspace, files, only, stopsAt, watch, testsOnly, signal });
      });
    // Candidates that are judged at the same time would otherwise meet on a port, or answer for each other there.
    return (isIsolated(contract, check) ? run() : inTurn(contract.repository, run)).catch(failedSetup);
  }
}
