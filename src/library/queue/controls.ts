// What a person can do with one task. Each control is an event, and is refused unless it applies.

import { touchedPaths } from "../../core/change.js";
import { UsageError } from "../../core/errors.js";
import type { FactOf } from "../../core/ledger/events.js";
import { memoised } from "../../core/memoised.js";
import { LimitOptions } from "../../core/options.js";
import { suspensionAfter } from "../../core/queue/queue.js";
import { type ApprovalTerms, approvalOf } from "../../core/run/approval.js";
import type { LineComment } from "../../core/run/carried.js";
import { continuationOf, mergeRequestOf, revisionOf } from "../../core/run/continuation.js";
import { mayGoBackTo, requireApplies, requireUnmoved, type TaskControl } from "../../core/run/controls.js";
import { type RunState, runsUpTo } from "../../core/run/run-state.js";
import { listed } from "../../core/text.js";
import { blockedPathReason } from "../../core/verdict/gate.js";
import { refuseIfInFiles, removableBranch, untouchedBranches } from "../../delivery/withdraw.js";
import { isFolder } from "../../system/files.js";
import { describeMergeStatus } from "../../views/merge.js";
import type { RunResult } from "../../views/result.js";
import { shortId } from "../../views/style.js";
import { discardWorkOf } from "../../workspaces/discard.js";
import { loadOrder, type Order, savedOptionsIn } from "../contract/order.js";
import { closePullRequest, disarm } from "../forge/pull-request.js";
import { followRebases } from "../forge/rebases.js";
import { finishMerge } from "../merge/merge.js";
import { mergeStatuses } from "../merge/status.js";
import { findRun, latestRunOf } from "../queries/history.js";
import { show } from "../queries/queries.js";
import { writeArtifacts } from "../runs/artifacts.js";
import { appendFacts, emitEvents } from "../runs/execute.js";
import { type HeldLease, waitForLease, withLease } from "../runs/lease.js";
import { continueRun, resumeRun } from "../runs/resume.js";
import { adoptCheckout } from "../session/moved-checkout.js";
import { type ControlOptions, personIn } from "../session/person.js";
import { workFolderOf } from "../session/project.js";
import { type Session, withSession, withTaskSettings } from "../session/session.js";
import { openOwnProject } from "../team/clones.js";
import { checkoutOf } from "../team/origin.js";
import { updateLaterTasks } from "./later-tasks.js";
import { queueNext } from "./next-run.js";

export interface TaskControlOptions extends ControlOptions {
  /** The `state_id` of the result that the person saw. If the task has moved on since, the control is refused. */
  ifState?: string;
}

export interface ApproveOptions extends TaskControlOptions, ApprovalTerms {}

/** Limits hold for the whole task, so a further run may need a higher one. */
export interface ReleaseOptions extends TaskControlOptions, LimitOptions {}

export interface ReviseOptions extends Omit<ReleaseOptions, "reason"> {
  comments?: readonly LineComment[];
}

/**
 * Records a person's approval of a waiting change, and delivers it. UNPROVEN needs a `reason`. Given a run that was sent
 * back for changes, it ends the revision and goes back to that run's change. A merge that waited for it goes on.
 */
export function approve(id: string, options: ApproveOptions = {}): Promise<RunResult> {
  return withSession(options, async (session) => {
    const { by, reason } = personIn(options);
    const { named, latest } = await runsNamedBy(session, id);
    if (named.runId !== latest.runId && mayGoBackTo(named, latest)) {
      requireUnmoved(latest, options.ifState);
      return goBackTo(session, named, latest, approvalOf(named, by, reason, options));
    }
    const result = await controlUnderLease(session, "approve", named.runId, options, async (_, hold, run) => {
      if (reason.trim() === "") await refuseIfTrimmed(session, run);
      const [approval] = await appendFacts(session, hold, run, approvalOf(run, by, reason, options));
      return continueRun(session, hold, { unattended: false, since: approval?.seq ?? 0 });
    });
    if (!mergeRequestOf(latest)) return result;
    await finishMerge(session, latest.taskId);
    return show(latest.taskId, options);
  });
}

/** Queues a run in which the agent goes on from the waiting change, with the person's words and comments on lines. */
export async function revise(id: string, text: string, options: ReviseOptions = {}): Promise<RunResult> {
  const comments = [...(options.comments ?? [])];
  if (text.trim() === "" && comments.length === 0)
    throw new UsageError("nothing was asked for", "Say what should be different in the change.");
  return control("revise", id, options, async (session, hold, run) => {
    requireOnChange(run, comments);
    await refuseIfMerged(session, run);
    const [closing, opening] = revisionOf(run, { by: personIn(options).by, reason: text, comments });
    const order = withLimits(await loadOrder(session, opening.order), options);
    return queueNext(session, hold, run, order, closing, opening);
  });
}

/** Ends a task that waits. Its change can still be read. */
export function reject(id: string, options: TaskControlOptions = {}): Promise<RunResult> {
  return control("reject", id, options, async (session, hold, run) => {
    await closePullRequest(session, hold, run, { withBranch: false });
    return recordControl(session, hold, run, { type: "task_rejected", ...personIn(options) });
  });
}

/** Puts a stopped task, or one that waits for capacity, back in the queue. Its run goes on from where it was. */
export function resumeTask(id: string, options: TaskControlOptions = {}): Promise<RunResult> {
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

/** Queues a new run of a task, with another goal. It starts afresh, without the earlier change. */
export async function goal(id: string, text: string, options: ReleaseOptions = {}): Promise<RunResult> {
  if (text.trim() === "") throw new UsageError("the goal is empty", `Say what should change: cbc goal ${id} "…".`);
  return control("goal", id, options, (session, hold, run) =>
    queueAgain(session, hold, run, options, { type: "goal_changed", goal: text, ...personIn(options) }, (order) => ({
      ...order,
      task: { ...order.task, prompt: text, title: undefined, issue: undefined },
    })),
  );
}

/** Ends a task, and discards its workspaces and its branch. It refuses where that would touch a person's work. */
export function rollback(id: string, options: TaskControlOptions = {}): Promise<RunResult> {
  return control("rollback", id, options, async (session, hold, run) => {
    const own = checkoutOf(session, run);
    const isHere = own !== null && (isFolder(own) || (await adoptCheckout(session, run, ".")));
    const project = isHere ? await openOwnProject(withTaskSettings(session, { isolation: "off" }), run) : null;
    await closePullRequest(session, hold, run, { withBranch: true });
    const made = project && !run.contract.forge ? await removableBranch(project.objectStore, run) : null;
    if (project && !run.contract.forge) await refuseIfInFiles(project.objectStore, run);
    // The record comes last: after a crash in between, the same command finishes the job.
    await made?.remove();
    for (const earlier of project ? await untouchedBranches(project.objectStore, run) : []) await earlier.remove();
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
export function stopTask(id: string, options: TaskControlOptions = {}): Promise<RunResult> {
  return withSession(options, async (session) => {
    const run = await requireLatestRun(session, id, options);
    // A stop that the forge did not hear has left the task waiting, and must be repeatable.
    if (!run.forgeState.mayBeArmed) requireApplies("stop", run);
    const request = await requestStop(session, run, personIn(options));
    return withLease(session.store, await waitForLease(session, run), async (hold) => {
      // With nobody at work on it, nobody has heard the request.
      const now = await latestRunOf(session, run.taskId);
      const suspension = ["running", "queued", "waiting_capacity"].includes(now.state) && suspensionAfter(request);
      if (suspension) await appendFacts(session, hold, now, suspension);
      await disarm(session, hold, now);
      return writeArtifacts(session, now.taskId, now.runId);
    });
  });
}

async function requestStop(
  session: Session,
  { taskId, runId }: RunState,
  { by, reason }: { by: string; reason: string },
): Promise<FactOf<"stop_requested">> {
  const request = { type: "stop_requested", by, reason } as const;
  emitEvents(session, await session.store.append({ task_id: taskId, run_id: runId }, [request]));
  return request;
}

/** A task has one live run, so the earlier change is carried into a new one, and verified again there. */
async function goBackTo(
  session: Session,
  earlier: RunState,
  seen: RunState,
  { by, reason, keep_tests }: FactOf<"approval_granted">,
): Promise<RunResult> {
  const stopWorker = memoised(() => requestStop(session, seen, { by, reason: `going back to run ${earlier.runId}` }));
  const result = await withLease(session.store, await waitForLease(session, seen, stopWorker), async (hold) => {
    const latest = await requireLatestRun(session, seen.runId, {});
    if (!mayGoBackTo(earlier, latest))
      throw new UsageError(
        `it is too late to go back to run ${earlier.runId}`,
        `Run \`cbc show ${latest.runId}\` to see where its task stands.`,
      );
    const opening = continuationOf(earlier, "restore", { approval: { by, reason, keep_tests } }, { latest });
    const closing = { type: "task_restored", by, reason, from_run_id: earlier.runId } as const;
    await queueNext(session, hold, latest, await loadOrder(session, opening.order), closing, opening);
    return resumeRun(session, hold, { unattended: false, since: await session.store.head() });
  });
  return followUp(session, result);
}

/** What a control leads to, in its own task and in those that build on it. */
async function followUp(session: Session, result: RunResult): Promise<RunResult> {
  const last = await followRebases(session, result);
  await updateLaterTasks(session, result.task_id);
  return last;
}

type Act = (session: Session, hold: HeldLease, run: RunState) => Promise<RunResult>;

function control(name: TaskControl, id: string, options: TaskControlOptions, act: Act): Promise<RunResult> {
  return withSession(options, (session) => controlUnderLease(session, name, id, options, act));
}

async function controlUnderLease(
  session: Session,
  name: TaskControl,
  id: string,
  options: TaskControlOptions,
  act: Act,
): Promise<RunResult> {
  const applicable = async (runId: string): Promise<RunState> => {
    const run = await requireLatestRun(session, runId, options);
    requireApplies(name, run);
    return run;
  };
  const seen = await applicable(id);
  const lease = await waitForLease(session, seen, () => applicable(seen.runId));
  const result = await withLease(session.store, lease, async (hold) =>
    act(session, hold, await applicable(seen.runId)),
  );
  return followUp(session, result);
}

async function refuseIfMerged(session: Session, run: RunState): Promise<void> {
  const status = await mergeStatuses(session)(run);
  if (status?.state !== "merged") return;
  throw new UsageError(
    `run ${run.runId} cannot be revised: it is ${describeMergeStatus(status)}`,
    "Submit a new task.",
  );
}

/** A person who committed only a part of a change has most likely turned the rest down. */
async function refuseIfTrimmed(session: Session, run: RunState): Promise<void> {
  const { is_partial, commit = "", target } = (await mergeStatuses(session)(run)) ?? {};
  if (!is_partial) return;
  throw new UsageError(
    `run ${run.runId} cannot be approved: ${target} has a part of its change in ${shortId(commit)}, and this is the whole`,
    `End the task with \`cbc reject ${run.runId}\`. To approve the whole all the same, add --reason "…".`,
  );
}

async function runsNamedBy(session: Session, id: string): Promise<{ named: RunState; latest: RunState }> {
  const { task_id, run_id } = await findRun(session, id);
  const latest = await latestRunOf(session, task_id);
  return { named: runsUpTo(latest).find(({ runId }) => runId === run_id) ?? latest, latest };
}

async function requireLatestRun(session: Session, id: string, { ifState }: TaskControlOptions): Promise<RunState> {
  const { named, latest } = await runsNamedBy(session, id);
  requireUnmoved(latest, ifState);
  if (named === latest) return latest;
  throw new UsageError(
    `run ${named.runId} is over: its task has gone on to run ${latest.runId}`,
    `Run \`cbc show ${latest.runId}\` to see where that stands.`,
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

function requireOnChange({ attempts, runId }: RunState, comments: readonly LineComment[]): void {
  const paths = touchedPaths(attempts.at(-1)?.candidate?.changes ?? []);
  const stray = comments.find(({ path }) => !paths.includes(path));
  if (stray)
    throw new UsageError(
      `a comment is on ${stray.path}, which run ${runId} does not change`,
      `Comment on ${listed(paths)}, or say it in the text.`,
    );
}

function withLimits(order: Order, options: LimitOptions): Order {
  return { ...order, choices: { ...order.choices, ...savedOptionsIn(LimitOptions.parse(savedOptionsIn(options))) } };
}

/** Queues a run that starts afresh. */
async function queueAgain(
  session: Session,
  hold: HeldLease,
  run: RunState,
  options: ReleaseOptions,
  closing: FactOf<"task_released" | "goal_changed">,
  amend: (order: Order) => Order,
): Promise<RunResult> {
  const order = withLimits(amend(await loadOrder(session, run.order ?? "")), options);
  const cause = closing.type === "task_released" ? "release" : "goal";
  return queueNext(session, hold, run, order, closing, { cause });
}
