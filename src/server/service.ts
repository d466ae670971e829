// What the routes share: the operator's choices, and the work that goes on between requests.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../core/errors.js";
import { type Options, type WorkOptions, work } from "../index.js";
import { follow } from "../library/queries/follow.js";
import { scopeOf } from "../library/team/scope.js";
import type { Log } from "../system/log.js";
import { type RequestTimes, requestTimes } from "./metrics.js";
import type { Worker } from "./shapes.js";
import { Tail } from "./tail.js";
import { type Visibility, visibility } from "./visible.js";

export interface ServerContext {
  /** For calls of the library, which then know only of this server's repositories. Its signal aborts when the server closes. */
  options: Options & { signal: AbortSignal };
  /** The same for the whole store: the queue and the daily budget belong to all repositories. */
  unscoped: ServerContext["options"];
  visible: Visibility;
  /** The roots of the projects that a request may name. */
  repositories: readonly string[];
  /** Aborts a little later, so that a control which is under way can finish. */
  lastCall: AbortSignal;
  log: Log;
  requests: RequestTimes;
  tail: Tail;
  worker(): Worker;
  /** Has the server wait for this job before it closes. */
  keep<T>(job: Promise<T>): Promise<T>;
  /** Once the signal has aborted, resolves when every job has come to rest. */
  settled(): Promise<unknown>;
}

const GRACE_MS = 20_000;
const RETRY_MS = 2000;
/** A job that has gone on this long has recovered from its last fault. */
const RECOVERED_MS = 1000;

/** It follows the ledger on from `head`. With `working`, it works the queue under those options. */
export function startService(
  options: ServerContext["options"],
  repositories: readonly string[],
  working: WorkOptions | null,
  head: number,
  log: Log,
): ServerContext {
  setMaxListeners(0, options.signal);
  const lastCall = new AbortController();
  setMaxListeners(0, lastCall.signal);
  options.signal.addEventListener("abort", () => setTimeout(() => lastCall.abort(), GRACE_MS).unref());
  const tail = new Tail(head, options);
  const jobs = new Set<Promise<unknown>>();
  function keep<T>(job: Promise<T>): Promise<T> {
    const over: Promise<unknown> = job.catch(() => {}).finally(() => jobs.delete(over));
    jobs.add(over);
    return job;
  }

  /** A full disk or a config in mid-edit passes, so a job that fails starts again. Gives a way to ask for its fault. */
  function persist(doing: string, job: () => Promise<unknown>): () => string | null {
    let problem: string | null = null;
    async function loop(): Promise<void> {
      while (!options.signal.aborted) {
        const recovery = setTimeout(() => (problem = null), RECOVERED_MS);
        await job().catch((error: unknown) => {
          if (messageOf(error) !== problem) options.onNotice?.(`Cannot ${doing} for now: ${messageOf(error)}`);
          problem = messageOf(error);
        });
        clearTimeout(recovery);
        await sleep(RETRY_MS, null, { signal: options.signal }).catch(() => {});
      }
    }
    void keep(loop());
    return () => problem;
  }

  persist("read the ledger", () => follow(tail.head, (page) => tail.add(page), options));
  const fault = working && persist("work the queue", () => work({ ...working, ...options }));
  const scoped = { ...options, scope: options.scope ?? scopeOf(repositories) };
  return {
    options: scoped,
    unscoped: options,
    visible: visibility(scoped),
    repositories,
    lastCall: lastCall.signal,
    log,
    requests: requestTimes(),
    tail,
    worker: () => ({ state: fault ? (fault() ? "failing" : "working") : "off", problem: fault?.() ?? null }),
    keep,
    async settled() {
      while (jobs.size > 0) await Promise.all(jobs);
    },
  };
}
