import { messageOf } from "../core/errors.js";
import type { RunMode } from "../library/runs/execute.js";
import type { Session } from "../library/session/session.js";
import type { Log, LogFields } from "../system/log.js";
import { dispatch } from "./dispatch.js";
import {
  type Activities,
  type DueStep,
  type Settings,
  STEP_SIGNAL,
  type TaskStatus,
  type WorkerTurn,
} from "./protocol.js";
import type { Sdk } from "./sdk.js";
import type { Workflows } from "./service.js";
import { Steps } from "./steps.js";
import { takeTurn } from "./turn.js";

export const BEATS_PER_TIMEOUT = 4;

export interface ActivityContext {
  session: Session;
  sdk: Sdk["activity"];
  workflows: Workflows;
  settings: Settings;
  /** The task queue that only this process polls. */
  ownQueue: string;
  /** Aborts when the worker is to end. */
  ending: AbortSignal;
  log: Log;
}

export function activitiesOf({
  session,
  sdk,
  workflows,
  settings,
  ownQueue,
  ending,
  log,
}: ActivityContext): Activities {
  const steps = new Steps();

  /** A beat's answer is how a worker learns that it was cancelled, or given up for lost. */
  async function beating<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const context = sdk.Context.current();
    const timer = setInterval(() => context.heartbeat(), settings.heartbeatMs / BEATS_PER_TIMEOUT);
    try {
      return await work(AbortSignal.any([context.cancellationSignal, ending]));
    } finally {
      clearInterval(timer);
    }
  }

  /** An error's own words may quote the project, so they stay on this machine. */
  function failure(what: string, error: unknown, fields?: LogFields): Error {
    log.error(what, { ...fields, error: session.redact(messageOf(error)) });
    return sdk.ApplicationFailure.retryable(`${what}; the worker's log says why`);
  }

  async function turn(own: WorkerTurn, signal: AbortSignal): Promise<TaskStatus> {
    const { runId } = sdk.activityInfo().workflowExecution ?? {};
    const forgotten = new AbortController();
    const throughTemporal: RunMode["dispatch"] = ({ kind }, perform, stepSignal) => {
      if (kind === "record") return perform();
      const announce = async (id: string): Promise<void> => {
        const due: DueStep = { turn: own.number, kind, id, taskQueue: ownQueue };
        if (!(await workflows.signal(own.taskId, STEP_SIGNAL, due, runId))) forgotten.abort();
      };
      return steps.through(announce, perform, stepSignal);
    };
    const options = { ...session.options, signal: AbortSignal.any([signal, forgotten.signal]) };
    try {
      return await takeTurn({ ...session, options }, own, throughTemporal);
    } catch (error) {
      throw failure("the turn was broken off", error, { task_id: own.taskId });
    }
  }

  const step = (id: string): Promise<void> =>
    beating(() => steps.perform(id)).catch(() => {
      throw sdk.ApplicationFailure.nonRetryable("the step did not finish; the ledger says why");
    });

  return {
    dispatch: () =>
      beating(async (signal) => {
        log.info("dispatching for the fleet");
        await dispatch(session, workflows, signal).catch((error: unknown) => {
          throw failure("dispatching was broken off", error);
        });
        throw sdk.ApplicationFailure.retryable("the dispatcher was handed over");
      }),
    turn: (own) => beating((signal) => turn(own, signal)),
    baseline: step,
    plan: step,
    author: step,
    commit: step,
    judge: step,
    write_challenge: step,
    sort_challenge: step,
    run_challenge: step,
    keep_challenge: step,
    review: step,
    diagnose: step,
    separate: step,
    deliver: step,
    forge: step,
  };
}
