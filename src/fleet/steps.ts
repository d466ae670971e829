import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const RETRY_MS = 1000;

/** The steps that this worker's turns have chosen. Each waits here until Temporal starts its activity. */
export class Steps {
  private readonly due = new Map<string, () => Promise<void>>();

  /** Settles as `perform` does. If the signal aborts before the activity has come, it is never called. */
  async through(
    announce: (id: string) => Promise<void>,
    perform: () => Promise<void>,
    signal: AbortSignal,
  ): Promise<void> {
    signal.throwIfAborted();
    const id = randomUUID();
    let performing: Promise<void> | undefined;
    const waiting = new AbortController();
    const isOver = AbortSignal.any([signal, waiting.signal]);
    this.due.set(id, () => {
      waiting.abort();
      if (!signal.aborted) performing ??= perform();
      return performing ?? Promise.resolve();
    });
    try {
      void retryUntilDone(() => announce(id), isOver);
      await new Promise((done) => isOver.addEventListener("abort", done));
      if (!performing) throw signal.reason;
      await performing;
    } finally {
      this.due.delete(id);
    }
  }

  /** The activity. A second one for a step joins the first, or finds it done. */
  async perform(id: string): Promise<void> {
    await this.due.get(id)?.();
  }
}

/** While Temporal is away, a turn keeps its place. */
async function retryUntilDone(call: () => Promise<void>, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      return await call();
    } catch {
      await sleep(RETRY_MS, null, { signal }).catch(() => {});
    }
  }
}
