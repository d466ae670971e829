import type { TestRun } from "../core/verdict/test-run.js";
import type { BackgroundWork } from "./background.js";

interface Expected {
  purpose: string;
  start: () => BackgroundWork<TestRun>;
  work?: BackgroundWork<TestRun>;
}

/** Runs that will probably be asked for. One at a time, they go on beside whatever is being waited for. */
export class ExpectedRuns {
  private readonly untaken = new Map<string, Expected>();
  private running: Expected | undefined;

  add(key: string, purpose: string, start: Expected["start"]): void {
    if (!this.untaken.has(key)) this.untaken.set(key, { purpose, start });
    this.startNext();
  }

  /** Each answers one request, since a test is often run twice on purpose. */
  take(key: string): Promise<TestRun> | undefined {
    const expected = this.untaken.get(key);
    if (!expected) return undefined;
    this.untaken.delete(key);
    const { result } = expected.work ?? expected.start();
    this.makeRoom(expected);
    return result;
  }

  /** Resolves once none of those that it drops runs any more. */
  async drop(keptPurposes: readonly string[]): Promise<void> {
    const dropped = [...this.untaken].filter(([, { purpose }]) => !keptPurposes.includes(purpose));
    for (const [key] of dropped) this.untaken.delete(key);
    await Promise.all(dropped.flatMap(([, { work }]) => work?.cancel() ?? []));
  }

  private startNext(): void {
    const next = [...this.untaken.values()].find(({ work }) => !work);
    if (this.running || !next) return;
    this.running = next;
    next.work = next.start();
    void Promise.allSettled([next.work.result]).then(() => this.makeRoom(next));
  }

  private makeRoom(ended: Expected): void {
    if (this.running === ended) this.running = undefined;
    this.startNext();
  }
}
