import type { Check } from "../core/contract.js";
import type { JudgeRequest } from "../core/ports/judge.js";
import { SetupError } from "../core/ports/workspace.js";
import { isEnvFile } from "../core/secrets/scan.js";
import { listed } from "../core/text.js";
import { hasFailed, hasPassed, summarise, type TestResult, type TestRun } from "../core/verdict/test-run.js";
import { projectAt } from "../runners/detect.js";
import { type CheckRun, runCheck } from "../runners/run.js";
import { inTurn } from "../system/locks.js";
import { cancellable, canRunInParallel, isIsolated } from "./background.js";
import type { CallRecorder } from "./behaviour/recording.js";
import type { CheckContext } from "./check.js";
import { ExpectedRuns } from "./expected-runs.js";
import { Launches } from "./launches.js";
import { filesOfTests } from "./tests/context.js";
import { withNeededFiles, withStatedLacks } from "./tests/find-lacks.js";
import { isBroken } from "./tests/rules/lacks.js";

export type ExecutorContext = Pick<CheckContext, "repository" | "workspaces" | "cache" | keyof JudgeRequest>;

export interface ProbeOptions extends Partial<Pick<CheckRun, "files" | "alone" | "stopsAt" | "skip" | "statements">> {
  /** Files to put in the workspace that belong to no commit. */
  writes?: ReadonlyMap<string, string>;
  recorder?: CallRecorder;
}

const PROBE_GRACE_SECONDS = 60;
const PROBE_SLOWDOWN = 10;

/** A workspace that could not be set up, as a run. Any other error is thrown again. */
export function failedSetup(error: unknown): TestRun {
  if (!(error instanceof SetupError)) throw error;
  return { outcome: "setup_failed", tests: [], log: `${error.log}\n${error.message}`, seconds: 0, cached: false };
}

/** Tells the observer when a run starts and ends. */
export async function runObserved(
  { observer, signal }: JudgeRequest,
  name: string,
  purpose: string,
  work: () => Promise<TestRun>,
  summaryOf = summarise,
): Promise<TestRun> {
  signal.throwIfAborted();
  await observer.started(name, purpose);
  const run = await work();
  await observer.finished(summaryOf(name, run), purpose, run);
  signal.throwIfAborted();
  return run;
}

/** Runs checks on commits, each time in a clean workspace, and tells the observer. */
export class TestExecutor {
  launches = new Launches();
  private readonly context: ExecutorContext;
  /** The longest that each check has taken as a whole. */
  private longestSeconds = new Map<string, number>();
  private seenLoaded = new Set<string>();
  private expected = new ExpectedRuns();
  private only: readonly TestResult[] | null = null;

  constructor(context: ExecutorContext) {
    this.context = context;
  }

  /** A copy with another observer, signal or workspaces. The two share what they learn. */
  with(request: Partial<ExecutorContext>): TestExecutor {
    const copy = new TestExecutor({ ...this.context, ...request });
    copy.longestSeconds = this.longestSeconds;
    copy.seenLoaded = this.seenLoaded;
    copy.expected = this.expected;
    copy.launches = this.launches;
    copy.only = this.only;
    return copy;
  }

  /** A copy whose probes need run no other tests than these. */
  narrowedTo(tests: readonly TestResult[]): TestExecutor {
    const copy = this.with({});
    // Any other result belongs to a file or a run as a whole.
    copy.only = tests.every(({ kind }) => kind === "test") ? tests : null;
    return copy;
  }

  /** The base's last run, with whichever packages. It is known at once, and only good for choosing what to run first. */
  async lastBaseline(check: Check): Promise<TestRun | null> {
    const run = await this.context.cache.latestIn(await this.groupOf(check, this.context.contract.base));
    if (run) this.noteDuration(check, run);
    return run;
  }

  async hasBaseline(check: Check): Promise<boolean> {
    return (await this.context.cache.get(await this.keyOf(check, this.context.contract.base))) !== null;
  }

  /** The check on the base, run once for each tree, contract and toolchain. One that lacks something is never kept. */
  async baseline(check: Check, { fresh = false } = {}): Promise<TestRun> {
    const { contract, cache, workspaces } = this.context;
    const key = await this.keyOf(check, contract.base);
    const known = fresh ? null : await cache.get(key);
    if (known) {
      this.noteDuration(check, known);
      return runObserved(this.context, check.name, "baseline", async () => ({ ...known, cached: true }));
    }

    const first = await this.runWhole(check, contract.base, "baseline");
    const { files, barrierOf } = await workspaces.withheld();
    const mayUnskip = files.some((path) => isEnvFile(path) && barrierOf(path) === null);
    const suspects = first.tests.filter((test) => hasFailed(test) || (mayUnskip && test.status === "skipped"));
    const run = await this.tryFiles(check, contract.base, first, suspects, files);
    if (!isBroken(run)) await this.keep(check, contract.base, run);
    return run;
  }

  /** How long the baseline will take, as the last whole run with these packages did. It is 0 if cached, or unknown. */
  async expectedSeconds(check: Check): Promise<number> {
    if (await this.hasBaseline(check)) return 0;
    return (await this.context.cache.get(await this.keyOf(check, null)))?.seconds ?? 0;
  }

  /** All of the check, as its owner declared it. Of a detected command, only the tests count. */
  async runAll(
    check: Check,
    commit: string,
    purpose: string,
    options: Pick<ProbeOptions, "statements" | "stopsAt"> = {},
  ): Promise<TestRun> {
    const run = await this.runWhole(check, commit, purpose, options);
    // Today's candidate is often tomorrow's base. Nobody has asked yet what its failures lack.
    if (!run.tests.some(hasFailed)) await this.keep(check, commit, run);
    return run;
  }

  /** Keeps a whole run as its commit's baseline, once its failures are known to be the base's own. */
  async keepWithOldFailures(check: Check, commit: string, run: TestRun): Promise<void> {
    if (!isBroken(run)) await this.keep(check, commit, run);
  }

  /** The check in the user's own checkout, whose files must be the base's. */
  async runPlainly(check: Check): Promise<TestRun> {
    const { workspaces, repository, contract, signal } = this.context;
    const project = await projectAt(repository, contract.base);
    const testsOnly = check.origin === "detected";
    return workspaces.use("plain", contract.base, (workspace) =>
      runCheck({ check, project, workspace, files: null, testsOnly, signal }),
    );
  }

  /** Whether some tests need any of these ignored files, as `withNeededFiles` answers it. */
  tryFiles(
    check: Check,
    commit: string,
    run: TestRun,
    suspects: readonly TestResult[],
    files: readonly string[],
  ): Promise<TestRun> {
    return withNeededFiles(this.context, run, suspects, files, (paths) =>
      this.with({ workspaces: this.context.workspaces.trying(paths) }).runTests(
        check,
        commit,
        paths.length > 0 ? `with the ignored ${listed(paths)}` : "with no ignored file",
        { files: filesOfTests(suspects) },
      ),
    );
  }

  private async runWhole(check: Check, commit: string, purpose: string, options: ProbeOptions = {}): Promise<TestRun> {
    const run = await runObserved(this.context, check.name, purpose, () =>
      this.execute(check, commit, check.origin === "detected", options),
    );
    this.noteDuration(check, run);
    return withStatedLacks(this.context, check, commit, run);
  }

  private noteDuration({ name }: Check, { seconds }: TestRun): void {
    this.longestSeconds.set(name, Math.max(seconds, this.longestSeconds.get(name) ?? 0));
  }

  private async keep(check: Check, commit: string, run: TestRun): Promise<void> {
    const { cache } = this.context;
    if (run.outcome !== "finished" || run.stoppedEarly) return;
    const [key, group] = [await this.keyOf(check, commit), await this.groupOf(check, commit)];
    await cache.put(key, { ...run, statementsRun: undefined }, group);
    if (run.tests.some(hasPassed))
      await cache.put(await this.keyOf(check, null), { ...run, tests: [], log: "", statementsRun: undefined });
  }

  /** Whether a run of this commit was seen to load the file. */
  hasLoaded(commit: string, path: string): boolean {
    return this.seenLoaded.has(`${commit} ${path}`);
  }

  /** The check's tests alone, on a commit that a probe has edited. */
  async runTests(check: Check, commit: string, purpose: string, options: ProbeOptions = {}): Promise<TestRun> {
    const early = await this.expected.take(this.nameOfRun(check, commit, purpose, options.files));
    // Its time limit may date from before we knew how long the candidate takes.
    const wasHurried = early?.outcome === "timed_out" && early.seconds < PROBE_SLOWDOWN * this.longestOf(check);
    return early && !wasHurried ? early : this.runProbe(check, commit, purpose, options);
  }

  /**
   * Says that `runTests` will probably be called with just these. Where that is safe, the run starts beside the others.
   * `onResult` hears of it if it goes to its end.
   */
  expect(
    check: Check,
    commit: string,
    purpose: string,
    options: Pick<ProbeOptions, "files" | "recorder">,
    onResult?: (run: TestRun) => void,
  ): void {
    if (!canRunInParallel(this.context.contract, check, options.files ? "part" : "whole")) return;
    this.expected.add(this.nameOfRun(check, commit, purpose, options.files), purpose, () =>
      cancellable(this.context, async (own) => {
        const run = await this.with(own).runProbe(check, commit, purpose, options);
        onResult?.(run);
        return run;
      }),
    );
  }

  /** Ends the runs that were expected and never asked for, but for those with these purposes. */
  dropExpected(keptPurposes: readonly string[] = []): Promise<void> {
    return this.expected.drop(keptPurposes);
  }

  private nameOfRun(check: Check, commit: string, purpose: string, files: ProbeOptions["files"]): string {
    return JSON.stringify([check.name, commit, purpose, files?.toSorted(), this.only?.map(({ id }) => id).sort()]);
  }

  private longestOf({ name }: Check): number {
    return this.longestSeconds.get(name) ?? Number.POSITIVE_INFINITY;
  }

  private runProbe(check: Check, commit: string, purpose: string, options: ProbeOptions): Promise<TestRun> {
    return runObserved(this.context, check.name, purpose, async () => {
      // Old code may well hang under a new test, and that need not cost the whole of the check's deadline.
      const limit = PROBE_GRACE_SECONDS + PROBE_SLOWDOWN * this.longestOf(check);
      const run = await this.execute(
        { ...check, timeout_seconds: Math.min(check.timeout_seconds, limit) },
        commit,
        true,
        options,
      );
      // A part of the suite may well miss a coverage threshold that the whole meets.
      return options.files ? { ...run, tests: run.tests.filter(({ kind }) => kind !== "exit") } : run;
    });
  }

  /** With no commit, it stands for the latest run on any. */
  private async keyOf(check: Check, commit: string | null): Promise<string> {
    return `${await this.groupOf(check, commit)} ${await this.context.workspaces.fingerprint()}`;
  }

  /** The part of a key that does not depend on what is installed. */
  private async groupOf(check: Check, commit: string | null): Promise<string> {
    const { repository, contract } = this.context;
    return JSON.stringify([commit && (await repository.revision(commit)).tree, check, contract.environment]);
  }

  private async execute(
    check: Check,
    commit: string,
    testsOnly: boolean,
    { files = null, stopsAt = [], writes, recorder, ...rest }: ProbeOptions,
  ): Promise<TestRun> {
    const { repository, workspaces, contract, signal } = this.context;
    const only = files && this.only;
    const project = await projectAt(repository, commit);
    const runWith = (onLaunch: () => void): Promise<TestRun> =>
      workspaces.use("check", commit, async (workspace) => {
        for (const [path, content] of writes ?? []) await workspace.write(path, content);
        const request = { project, workspace, files, only, stopsAt, ...rest, testsOnly, signal, onLaunch };
        const runIt = (own: Check): Promise<TestRun> => runCheck({ ...request, check: own });
        return recorder ? recorder.during({ check, project, workspace }, runIt) : runIt(check);
      });
    const start = (): Promise<TestRun> => this.launches.track(runWith);
    // Candidates that are judged at the same time could otherwise collide on a port, or reach each other's server.
    const run = await (isIsolated(contract, check) ? start() : inTurn(contract.repository, start)).catch(failedSetup);
    for (const path of Object.keys(run.statementsRun ?? {})) this.seenLoaded.add(`${commit} ${path}`);
    return run;
  }
}
