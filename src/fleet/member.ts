// One process of a fleet.
import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { TemporalConfig } from "../config/temporal-config.js";
import { messageOf } from "../core/errors.js";
import type { Session } from "../library/session/session.js";
import type { Log } from "../system/log.js";
import { activitiesOf, BEATS_PER_TIMEOUT } from "./activities.js";
import { type Settings, turnQueueOf } from "./protocol.js";
import { loadSdk, type Poller } from "./sdk.js";
import { connect, Workflows } from "./service.js";

/** A task has a step under way for each of its lanes, and its slot is what limits them. */
const MAX_STEPS = 1000;

/** Takes tasks from Temporal until the session's signal aborts, and then hands those at work back. */
export async function serveFleet(session: Session, config: TemporalConfig, parallel: number, log: Log): Promise<void> {
  const { address, namespace, task_queue: taskQueue } = config;
  const settings: Settings = { taskQueue, heartbeatMs: config.heartbeat_seconds * 1000 };
  const identity = `${process.pid}@${hostname()}-${randomBytes(4).toString("hex")}`;
  const ownQueue = `${taskQueue}/steps/${identity}`;
  const fault = new AbortController();
  const ending = AbortSignal.any([fault.signal, ...(session.options.signal ? [session.options.signal] : [])]);

  const sdk = await loadSdk(session, log);
  const connection = await connect(sdk, config, session.variables);
  const workflows = new Workflows(sdk.client, connection, namespace, settings);
  const activities = activitiesOf({ session, sdk: sdk.activity, workflows, settings, ownQueue, ending, log });
  const poller = (options: object): Promise<Poller> =>
    sdk.worker.Worker.create({
      connection,
      namespace,
      identity,
      activities,
      maxHeartbeatThrottleInterval: settings.heartbeatMs / BEATS_PER_TIMEOUT,
      ...options,
    });
  const pollers = [
    await poller({ taskQueue, workflowBundle: sdk.workflowBundle, stickyQueueScheduleToStartTimeout: "1s" }),
    await poller({ taskQueue: turnQueueOf(settings), maxConcurrentActivityTaskExecutions: parallel }),
    await poller({ taskQueue: ownQueue, maxConcurrentActivityTaskExecutions: MAX_STEPS }),
  ];

  const running = pollers.map((own) => own.run().catch((error: unknown) => fault.abort(error)));
  const shutDown = (): void => {
    for (const own of pollers) if (own.getState() === "RUNNING") own.shutdown();
  };
  if (ending.aborted) shutDown();
  else ending.addEventListener("abort", shutDown);
  log.info("working for the fleet", { worker: identity, address, namespace, task_queue: taskQueue, parallel });

  // Every worker sees to it, since Temporal may lose even the dispatcher.
  while (!ending.aborted) {
    await connection
      .withAbortSignal(ending, () => workflows.ensureDispatcher())
      .catch((error: unknown) => ending.aborted || log.warn("Temporal does not answer", { error: messageOf(error) }));
    await sleep(settings.heartbeatMs, null, { signal: ending }).catch(() => {});
  }
  await Promise.all(running);
  await connection.close();
  fault.signal.throwIfAborted();
}
