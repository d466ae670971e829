// When a task that needs a worker is given a job on GitHub Actions. The lease keeps two jobs apart; this saves the second.
import type { LedgerEvent } from "../ledger/events.js";

/** A run of the workflow. Its title holds the ticket that it was dispatched with. */
export interface Job {
  title: string;
  url: string;
  /** Null until it is over. */
  conclusion: string | null;
}

export type Dispatching =
  { kind: "dispatch"; reaped: boolean } | { kind: "wait"; job: Job | null } | { kind: "give_up"; reason: string };

const MAX_JOBS = 3;
/** GitHub lists a job a little after it has accepted it. */
const UNLISTED_MS = 10 * 60_000;
/** GitHub gives up on a job that no runner has taken for a day. */
const UNSTARTED_MS = 24 * 3_600_000;

/** From the events of a task that is due, and that no process has. */
export function dispatchingOf(events: readonly LedgerEvent[], jobs: readonly Job[], nowMs: number): Dispatching {
  const restedAt = events.findLastIndex(({ type }) => ["run_queued", "run_settled", "task_resumed"].includes(type));
  const dispatched = events.slice(restedAt + 1).filter((event) => event.type === "job_dispatched");
  const last = dispatched.at(-1);
  if (!last) return { kind: "dispatch", reaped: false };

  const job = jobs.find(({ title }) => title.endsWith(last.ticket)) ?? null;
  const timeoutMs = job === null ? UNLISTED_MS : job.conclusion === null ? UNSTARTED_MS : 0;
  if (timeoutMs > 0 && nowMs - Date.parse(last.at) < timeoutMs) return { kind: "wait", job };
  if (dispatched.length < MAX_JOBS) return { kind: "dispatch", reaped: true };
  const lastJob = job
    ? `The last was ${job.url} (${job.conclusion ?? "never begun"})`
    : "GitHub does not list the last";
  return {
    kind: "give_up",
    reason: `it is stuck: ${dispatched.length} jobs on GitHub Actions left it undone. ${lastJob}`,
  };
}
