// What a person can do with one task. Each control is an event, and is refused unless it applies.

import { setTimeout as sleep } from "node:timers/promises";
import { looksLikeAddress } from "../../core/address.js";
import { UsageError } from "../../core/errors.js";
import type { FactOf } from "../../core/ledger/events.js";
import { LimitOptions } from "../../core/options.js";
import type { Lease } from "../../core/ports/store.js";
import { suspensionAfter } from "../../core/queue/queue.js";
import { type ApprovalTerms, approvalOf } from "../../core/run/approval.js";
import { requireApplies, type TaskControl } from "../../core/run/controls.js";
import { fold } from "../../core/run/fold.js";
import { taskLimitReached } from "../../core/run/limits.js";
import { type RunState, runsUpTo } from "../../core/run/run-state.js";
import { blockedPathReason } from "../../core/verdict/gate.js";
import { refuseIfInFiles, removableBranch } from "../../delivery/withdraw.js";
import { isFolder } from "../../system/files.js";
import type { RunResult } from "../../views/result.js";
import { discardWorkOf } from "../../workspaces/discard.js";
import { selectionIn } from "../contract/agent-choice.js";
import { loadOrder, type Order, savedOptionsIn, saveOrder } from "../contract/order.js";
import { closePullRequest, disarm } from "../forge/pull-request.js";
import { followRebases } from "../forge/rebases.js";
import { findRun, taskHistory } from "../queries/history.js";
import { writeArtifacts } from "../runs/artifacts.js";
import { appendFacts, emitEvents, newRunId } from "../runs/execute.js";
import { claimTask, type HeldLease, withLease } from "../runs/lease.js";
import { contractForNextRun, orderForThisMachine, startingPoint } from "../runs/preparation.js";
import { continueRun } from "../runs/resume.js";
import { adoptCheckout } from "../session/moved-checkout.js";
import { type ControlOptions, personIn } from "../session/person.js";
import { workFolderOf } from "../session/project.js";
import { type Session, withSession, withTaskSettings } from "../session/session.js";
import { withBundles } from "../team/bundling.js";
import { openOwnProject, projectOfRun } from "../team/clones.js";
import { checkoutOf, isOurs } from "../team/origin.js";

export interface ApproveOptions extends ControlOptions, ApprovalTerms {}

/** Limits hold for the whole task, so a further run may need a higher one. */
export interface ReleaseOptions extends ControlOptions, LimitOptions {}

/** Long enough for a holder that is only tidying up, or that has been told to stop. */
const PATIENCE_MS = 30_000;
const PAUSE_MS = 50;

/** Records a person's approval of a waiting change, and delivers it. UNPROVEN needs a `reason`. */
export function approve(id: string, options: ApproveOptions = {}): Promise<RunResult> {
  return control("approve", id, options, async (session, hold, run) => {
    const { by, reason } = personIn(options);
    const [approval] = await appendFacts(session, hold, run, approvalOf(run, by, reason, options));
    return continueRun(session, hold, { unattended: false, since: approval?.seq ?? 0 });
  });
}

/** Ends a task that waits. Its change can still be read. */
export function reject(id: string, options: ControlOptions = {}): Promise<RunResult> {
  return control("reject", id, options, async (session, hold, run) => {
    await closePullRequest(session, hold, run, { withBranch: false });
    return recordControl(session, hold, run, { type: "task_rejected", ...personIn(options) });
  });
}

/** Puts a stopped task, or one that waits for capacity, back in the queue. Its run goes on from where it was. */
export function resumeTask(id: string, options: ControlOptions = {}): Promise<RunResult> {
  return control("resume", id, options, (session, hold, run) =>
    recordControl(session, hold, run, { type: "task_resumed", ...personIn(options) }),
  );
}

/** Queues a new run of a task that is quarantined, held or over. It starts from the files as they are now. */
export function release(id: string, options: ReleaseOptions = {}): Promise<RunResult> {
  return control("release", id, options, (session, hold, run) => {
    const { verification } = run.attempts.at(-1) ?? {};
    const allowsProtected = verification && blockedPathReason(verification) ? { allowProtected: true } : {};
    return queueAgain(session, hold, run, options, { type: "task_released", ...personIn(options) }, (order) => ({
      ...order,
      choices: { ...order.choices, ...allowsProtected },
    }));
  });
}

/** Queues a new run of a task, with another goal. */
export async function goal(id: string, text: string, options: ReleaseOptions = {}): Promise<RunResult> {
  if (text.trim() === "") throw new UsageError("the goal is empty", `Say what should change: cbc goal ${id} "…".`);
  return control("goal", id, options, (session, hold, run) =>
    queueAgain(session, hold, run, options, { type: "goal_changed", goal: text, ...personIn(options) }, (order) => ({
      ...order,
      task: { ...order.task, prompt: text, title: undefined },
    })),
  );
}

/** Ends a task, and discards its workspaces and its branch. It refuses where that would touch a person's work. */
export function rollback(id: string, options: ControlOptions = {}): Promise<RunResult> {
  return control("rollback", id, options, async (session, hold, run) => {
    const own = checkoutOf(session, run);
    const isHere = own !== null && (isFolder(own) || (await adoptCheckout(session, run, ".")));
    const project = isHere ? await openOwnProject(withTaskSettings(session, { isolation: "off" }), run) : null;
    await closePullRequest(session, hold, run, { withBranch: true });
    const made = project && !run.contract.forge ? await removableBranch(project.objectStore, run) : null;
    if (project && !run.contract.forge) await refuseIfInFiles(project.objectStore, run);
    // The record comes last: after a crash in between, the same command finishes the job.
    await made?.remove();
    if (project)
      await discardWorkOf(
        project.objectStore,
        workFolderOf(session, project),
        runsUpTo(run).map(({ runId }) => runId),
      );
    return recordControl(session, hold, run, {
      type: "task_rolled_back",
      branch: made?.branch ?? null,
      ...personIn(options),
    });
  });
}

/** Ends one task's agents and checks. It then waits for `resume`, or any other control. */
export function stopTask(id: string, options: ControlOptions = {}): Promise<RunResult> {
  return withSession(options, async (session) => {
    const run = await latestRun(session, id);
    // A stop that the forge did not hear has left the task waiting, and must be repeatable.
    if (!run.forgeState.mayBeArmed) requireApplies("stop", run);
    const request: FactOf<"stop_requested"> = { type: "stop_requested", ...personIn(options) };
    emitEvents(session, await session.store.append({ task_id: run.taskId, run_id: run.runId }, [request]));
    return withLease(session.store, await waitForLease(session, run), async (hold) => {
      // With nobody at work on it, nobody has heard the request.
      const now = fold(await taskHistory(session, run.taskId));
      const suspension = ["running", "queued", "waiting_capacity"].includes(now.state) && suspensionAfter(request);
      if (suspension) await appendFacts(session, hold, now, suspension);
      await disarm(session, hold, now);
      return writeArtifacts(session, now.taskId, now.runId);
    });
  });
}

function control(
  name: TaskControl,
  id: string,
  options: ControlOptions,
  act: (session: Session, hold: HeldLease, run: RunState) => Promise<RunResult>,
): Promise<RunResult> {
  return withSession(options, async (session) => {
    const seen = await latestRun(session, id);
    requireApplies(name, seen);
    const result = await withLease(
      session.store,
      await waitForLease(session, seen, () => requireStill(session, name, seen.runId)),
      async (hold) => act(session, hold, await requireStill(session, name, seen.runId)),
    );
    return followRebases(session, result);
  });
}

async function requireStill(session: Session, name: TaskControl, runId: string): Promise<RunState> {
  const run = await latestRun(session, runId);
  requireApplies(name, run);
  return run;
}

async function latestRun(session: Session, id: string): Promise<RunState> {
  const { task_id, run_id } = await findRun(session, id);
  const run = fold(await taskHistory(session, task_id));
  if (run.runId === run_id) return run;
  throw new UsageError(
    `run ${run_id} is over: its task has gone on to run ${run.runId}`,
    `Run \`cbc show ${run.runId}\` to see where that stands.`,
  );
}

async function waitForLease(
  { store, options }: Session,
  { taskId }: RunState,
  meanwhile?: () => Promise<unknown>,
): Promise<Lease> {
  for (
    const deadline = Date.now() + PATIENCE_MS;
    Date.now() < deadline;
    await sleep(PAUSE_MS, null, { signal: options.signal })
  ) {
    const lease = await claimTask(store, taskId);
    if (lease) return lease;
    await meanwhile?.();
  }
  throw new UsageError(
    `another process has the task ${taskId}, and does not let go`,
    "If that process is frozen, it loses the task within two minutes. Try again then.",
  );
}

async function recordControl(
  session: Session,
  hold: HeldLease,
  run: RunState,
  fact: FactOf<"task_rejected" | "task_resumed" | "task_rolled_back">,
): Promise<RunResult> {
  await appendFacts(session, hold, run, fact);
  return writeArtifacts(session, run.taskId, run.runId);
}

async function queueAgain(
  outer: Session,
  hold: HeldLease,
  run: RunState,
  options: ReleaseOptions,
  closing: FactOf<"task_released" | "goal_changed">,
  amend: (order: Order) => Order,
): Promise<RunResult> {
  const old = amend(await loadOrder(outer, run.order ?? ""));
  const config = isOurs(outer, run) ? (old.choices.config ?? outer.options.config) : undefined;
  const choices = { ...old.choices, ...savedOptionsIn({ ...LimitOptions.parse(savedOptionsIn(options)), config }) };
  const here = orderForThisMachine(outer, run, { ...old, choices });
  const session = withTaskSettings(outer, {
    config: here.choices.config,
    isolation: here.choices.isolation,
  });
  const project = await projectOfRun(session, run, old.path);
  // How a person's files are now, only their own machine can see.
  const base = project.clone && !looksLikeAddress(old.path) ? old.base : await startingPoint(project, choices.base);
  const order = { ...old, choices, base };
  const contract = await contractForNextRun(session, project, run, { ...here, base }, selectionIn(run.contract));
  const limitReached = taskLimitReached({ ...run, contract });
  if (limitReached) {
    throw new UsageError(
      `the task ${run.taskId} can have no further run: ${limitReached.reason}`,
      "Limits hold for the whole task. Give a higher one with --max-cost-usd, --max-tokens or --max-seconds.",
    );
  }
  await disarm(outer, hold, run);
  const run_id = newRunId();
  const cause = closing.type === "task_released" ? "release" : "goal";
  await appendFacts(withBundles(session, project), hold, run, closing, {
    type: "run_queued",
    run_id,
    cause,
    order: await saveOrder(session, order),
    contract,
  });
  await writeArtifacts(session, run.taskId, run.runId);
  return writeArtifacts(session, run.taskId, run_id, project.repository);
}
