interface Job {
  stop: AbortController;
  ended: Promise<void>;
}

/** The steps that are being performed. The first failure of one is thrown by whoever waits next. */
export class RunningSteps {
  private readonly jobs = new Map<string, Job>();
  private readonly outer: AbortSignal;
  private readonly failures: unknown[] = [];

  constructor(outer: AbortSignal) {
    this.outer = outer;
  }

  /** Does nothing if a step with this key is under way, or if one has failed. */
  start(key: string, work: (signal: AbortSignal) => Promise<void>): void {
    if (this.jobs.has(key) || this.failures.length > 0) return;
    const stop = new AbortController();
    const signal = AbortSignal.any([this.outer, stop.signal]);
    const ended = work(signal)
      .catch((error: unknown) => {
        // A step that is ended may fail in any way, and has only done as it was told.
        if (!signal.aborted) this.failures.push(error);
      })
      .finally(() => this.jobs.delete(key));
    this.jobs.set(key, { stop, ended });
  }

  async waitForAny(): Promise<void> {
    if (this.jobs.size > 0 && this.failures.length === 0)
      await Promise.race([...this.jobs.values()].map(({ ended }) => ended));
    this.throwFailure();
  }

  /** Resolves, once they have ended, to whether there were any. */
  async abortAllExcept(wanted: ReadonlyMap<string, unknown>): Promise<boolean> {
    const others = [...this.jobs].filter(([key]) => !wanted.has(key)).map(([, job]) => job);
    for (const { stop } of others) stop.abort();
    await Promise.all(others.map(({ ended }) => ended));
    this.throwFailure();
    return others.length > 0;
  }

  private throwFailure(): void {
    if (this.failures.length > 0) throw this.failures[0];
  }
}
