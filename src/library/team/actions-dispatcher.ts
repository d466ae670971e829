// One round of a scheduled job that gives each of a repository's due remediations a job of its own.
import { randomBytes } from "node:crypto";
import { UsageError } from "../../core/errors.js";
import type { Fact } from "../../core/ledger/events.js";
import { dispatchingOf, type Job } from "../../core/queue/dispatch.js";
import { fold } from "../../core/run/fold.js";
import type { Workflow } from "../../delivery/forge/github-actions.js";
import { openCheckout, requireRepository } from "../../system/git/checkout.js";
import { JOB_WORKFLOW } from "../../views/templates/remediation-workflows.js";
import { savedOptionsIn } from "../contract/order.js";
import { destinationOf } from "../forge/forge.js";
import { loginTo } from "../forge/login.js";
import { dueTasks, isDue } from "../queue/queue.js";
import { appendFacts, notifyIfWaiting } from "../runs/execute.js";
import { claimTask, type HeldLease, withLease } from "../runs/lease.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { useJobCheckout, workIfDue } from "./actions-job.js";

export interface DispatchOptions extends Options {
  /** A checkout of the repository. The default is the current folder. */
  repository?: string;
  /** The workflow's file, in `.github/workflows`. */
  workflow?: string;
  /** How many of its jobs may be under way at a time. */
  maxJobs?: number;
  /** Every task of the repository that is due, and not only remediations. */
  all?: boolean;
}

export interface Dispatched {
  task_id: string;
  /** `redispatched` and `stuck` follow a job that left it undone. `deferred` means that enough jobs are under way. */
  outcome: "dispatched" | "redispatched" | "awaited" | "deferred" | "followed" | "stuck";
  detail: string | null;
}

const DEFAULT_MAX_JOBS = 3;

export function dispatch(options: DispatchOptions = {}): Promise<Dispatched[]> {
  return withSession(options, async (outer) => {
    const { session, serves } = await useJobCheckout(outer, options.repository);
    const { store } = session;
    const workflow = await workflowOf(session, options);
    const jobs = await workflow.jobs();
    let room = (options.maxJobs ?? DEFAULT_MAX_JOBS) - jobs.filter(({ conclusion }) => conclusion === null).length;
    const round: Dispatched[] = [];

    for (const { task_id, remediation } of await dueTasks(store)) {
      if (options.signal?.aborted || (remediation !== "pending" && !options.all)) continue;
      const run = fold(await store.eventsOf(task_id));
      if (!serves(run)) continue;
      // To look at a pull request runs no code, and is not worth a job.
      const followed = run.delivery && (await workIfDue(session, task_id, savedOptionsIn({ config: options.config })));
      if (followed) round.push({ task_id, outcome: "followed", detail: followed.state });

      const lease = await claimTask(store, task_id);
      const done = lease && (await withLease(store, lease, (hold) => decide(session, hold, jobs, room > 0)));
      if (!done) continue;
      const { ticket, ...told } = done;
      // After the lease is given back, so that the quickest of jobs finds the task free.
      if (ticket) await workflow.dispatch({ task: task_id, ticket });
      if (ticket) room--;
      round.push({ task_id, ...told });
    }
    return round;
  });
}

/** A dispatch is on the record before it is made, so that no other round makes it too. */
async function decide(
  session: Session,
  hold: HeldLease,
  jobs: readonly Job[],
  hasRoom: boolean,
): Promise<(Omit<Dispatched, "task_id"> & { ticket?: string }) | null> {
  const { store } = session;
  if (!(await isDue(store, hold.taskId, false))) return null;
  const events = await store.eventsOf(hold.taskId);
  const run = fold(events);
  if (run.delivery) return null;
  const dispatching = dispatchingOf(events, jobs, Date.now());
  if (dispatching.kind === "wait") return { outcome: "awaited", detail: dispatching.job?.url ?? null };
  if (dispatching.kind === "give_up") {
    const { reason } = dispatching;
    // The time since its job died was no work.
    const resumed: Fact[] = run.state === "running" ? [{ type: "run_resumed", after_crash: true }] : [];
    await appendFacts(session, hold, run, ...resumed, { type: "run_suspended", state: "waiting_human", reason });
    await notifyIfWaiting(session, hold, fold(await store.eventsOf(hold.taskId)));
    return { outcome: "stuck", detail: reason };
  }
  if (!hasRoom) return { outcome: "deferred", detail: null };
  const ticket = randomBytes(6).toString("hex");
  await appendFacts(session, hold, run, { type: "job_dispatched", ticket });
  return { outcome: dispatching.reaped ? "redispatched" : "dispatched", detail: null, ticket };
}

async function workflowOf(session: Session, { repository, workflow }: DispatchOptions): Promise<Workflow> {
  const { forge } = session.config;
  const destination = await destinationOf(requireRepository(await openCheckout(repository ?? ".")), forge);
  if (destination?.kind !== "github")
    throw new UsageError(`this project is not on a GitHub at ${forge.url}`, "Check forge.kind and forge.url.");
  const { workflowOn } = await import("../../delivery/forge/github-actions.js");
  return workflowOn(loginTo(session, destination), workflow ?? JOB_WORKFLOW);
}
