// These run in Temporal's sandbox. They decide nothing about a task: they see to it that some worker attends to it.
import {
  ActivityCancellationType,
  CancellationScope,
  condition,
  continueAsNew,
  defineSignal,
  isCancellation,
  proxyActivities,
  setHandler,
  sleep,
  workflowInfo,
} from "@temporalio/workflow";
import {
  type Activities,
  type DueStep,
  type Settings,
  STEP_SIGNAL,
  type TaskStatus,
  turnQueueOf,
  WAKING_SIGNALS,
} from "./protocol.js";

/** Deadlines are the contract's. Temporal only has to notice a silence. */
const NO_DEADLINE = "365 days";
const DAY_MS = 86_400_000;
const MAX_HISTORY_EVENTS = 1000;

/** One for the whole fleet: whichever worker has its activity reconciles the ledger with Temporal. */
export async function dispatcher({ heartbeatMs }: Settings): Promise<void> {
  await proxyActivities<Activities>({
    startToCloseTimeout: NO_DEADLINE,
    heartbeatTimeout: heartbeatMs,
    retry: { initialInterval: "1s", backoffCoefficient: 1 },
  }).dispatch();
}

/** Has workers take turns at a task until it is over. While it waits, it costs no worker anything. */
export async function task(taskId: string, settings: Settings, firstTurn = 1): Promise<TaskStatus["is"]> {
  let hasNews = false;
  for (const name of WAKING_SIGNALS)
    setHandler(defineSignal(name), () => {
      hasNews = true;
    });

  for (let number = firstTurn, failures = 0; ; number++) {
    if (workflowInfo().historyLength > MAX_HISTORY_EVENTS) await continueAsNew<typeof task>(taskId, settings, number);
    hasNews = false;
    const standing = await takeTurn(taskId, number, settings);
    failures = standing ? 0 : failures + 1;
    // A lost worker is replaced at once. If that fails too, the fault is the store's.
    if (failures > 1) await sleep(Math.min(250 * 2 ** failures, settings.heartbeatMs));
    if (!standing || standing.is === "ready") continue;
    // The day's limit is for a signal that was never sent.
    if (standing.is === "waiting") await condition(() => hasNews, standing.forMs ?? DAY_MS);
    else if (!hasNews) return standing.is;
  }
}

/** Null if the worker fell silent, or could not reach the ledger. */
async function takeTurn(taskId: string, number: number, settings: Settings): Promise<TaskStatus | null> {
  const watched = { startToCloseTimeout: NO_DEADLINE, heartbeatTimeout: settings.heartbeatMs } as const;
  const steps = new CancellationScope();
  let running = 0;
  setHandler(defineSignal<[DueStep]>(STEP_SIGNAL), ({ turn, kind, id, taskQueue }) => {
    if (turn !== number || steps.consideredCancelled) return;
    // A retry joins the step where it is under way. A step's failure is the engine's business.
    const activities = proxyActivities<Activities>({ ...watched, taskQueue, retry: { maximumInterval: "1s" } });
    running++;
    void steps
      .run(() => activities[kind](id))
      .catch(() => {})
      .finally(() => running--);
  });

  try {
    const standing = await proxyActivities<Activities>({
      ...watched,
      taskQueue: turnQueueOf(settings),
      retry: { maximumAttempts: 1 },
      cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    }).turn({ taskId, series: workflowInfo().firstExecutionRunId, number });
    if (running > 0) await condition(() => running === 0, "1s");
    return standing;
  } catch (error) {
    if (isCancellation(error) && CancellationScope.current().consideredCancelled) throw error;
    return null;
  } finally {
    steps.cancel();
  }
}
