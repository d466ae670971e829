import { UsageError } from "../../core/errors.js";
import type { FactOf } from "../../core/ledger/events.js";
import type { Store } from "../../core/ports/store.js";
import { NO_TASK, suspensionAfter } from "../../core/queue/queue.js";
import type { Session } from "../session/session.js";

const POLL_MS = 250;

export interface StopWatch {
  signal: AbortSignal;
  /** What to record, once a person has asked for a stop. */
  suspension(): FactOf<"run_suspended"> | null;
  end(): void;
}

/** Looks out for a `stop` of this task, or of everything, among the events after `since`. */
export function watchForStop(store: Store, taskId: string, since: number): StopWatch {
  const stop = new AbortController();
  const cursors = new Map([taskId, NO_TASK].map((id) => [id, since]));
  let suspension: FactOf<"run_suspended"> | null = null;

  async function look(): Promise<void> {
    for (const [id, cursor] of cursors) {
      for (const event of await store.eventsOf(id, cursor)) {
        cursors.set(id, event.seq);
        suspension ??= suspensionAfter(event);
      }
    }
    if (suspension) stop.abort();
  }
  // A store that is away keeps a look waiting. If it cannot be read, it will refuse the run's next event too.
  let looking: Promise<unknown> | null = null;
  const timer = setInterval(() => {
    looking ??= look()
      .catch(() => {})
      .finally(() => (looking = null));
  }, POLL_MS).unref();
  return { signal: stop.signal, suspension: () => suspension, end: () => clearInterval(timer) };
}

/** For work that is no task and runs the project's code, such as "the merge". A stop of everything ends it too. */
export async function untilStopped<T>(
  session: Session,
  what: string,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { store, options } = session;
  const stop = watchForStop(store, NO_TASK, await store.head());
  const signal = AbortSignal.any([stop.signal, ...(options.signal ? [options.signal] : [])]);
  try {
    return await work({ ...session, options: { ...options, signal } });
  } catch (error) {
    const suspension = stop.suspension();
    if (!suspension) throw error;
    throw new UsageError(`${what} was ${suspension.reason}`, "Try again once the queue is resumed.");
  } finally {
    stop.end();
  }
}
