// What a task that builds on an earlier one does next, as that one stands.
import type { Dependency } from "../contract.js";
import type { FactOf } from "../ledger/events.js";
import { isAccepted, type RunState } from "../run/run-state.js";
import { finalChangeOf } from "../run/without-uncommitted.js";

export type DependentStep =
  | { kind: "wait"; reason: string }
  /** With no `after`, the task no longer depends on the earlier one. */
  | { kind: "start" | "rebase"; onto: string; after?: Dependency }
  | { kind: "deliver"; onto: string };

const ENDED = ["failed", "cancelled", "quarantined"];

const BEFORE_DELIVERY = "it is accepted, and builds on another task";

/** With no reason, the earlier task has yet to be looked at. */
export function waitForEarlier(reason = BEFORE_DELIVERY): FactOf<"run_suspended"> {
  return { type: "run_suspended", state: "queued", reason };
}

export function awaitsEarlier({ state, reason }: RunState): boolean {
  return state === "queued" && reason === BEFORE_DELIVERY;
}

/** Null where what the run does now does not depend on the earlier task. Both are their task's latest run. */
export function dependentStepOf(run: RunState, earlier: RunState): DependentStep | null {
  const { after } = run.contract;
  const stage = after && stageOf(run, after, earlier.last.seq);
  if (!after || !stage) return null;
  const kind = stage === "unstarted" ? "start" : "rebase";
  const wait = (reason: string): DependentStep | null => (stage === "held" ? null : { kind: "wait", reason });

  const { end, observation } = earlier.forgeState;
  if (end?.type === "pull_request_merged" && observation) return { kind, onto: end.commit ?? observation.tip };
  if (ENDED.includes(earlier.state))
    return after.fallback ? { kind, onto: after.fallback } : wait(reasonAfterEnd(earlier));
  const change = changeToBuildOn(earlier);
  if (!change) return wait(`it waits for ${after.task_id} to have a verified change`);
  if (change.tree !== after.tree) return { kind, onto: change.commit, after: { ...after, tree: change.tree } };
  if (stage === "held" || run.separated) return null;
  return earlier.delivery
    ? { kind: "deliver", onto: change.commit }
    : wait(`it is accepted, and waits for ${after.task_id} to be delivered`);
}

/** The same where the earlier task's record cannot be trusted. Nothing in it may start, rebase or deliver the run. */
export function stepWithoutEarlier(run: RunState, problem: string): DependentStep | null {
  const { after } = run.contract;
  const stage = after && stageOf(run, after, 0);
  if (!stage || stage === "held") return null;
  return { kind: "wait", reason: `${problem}. Restore the store from a backup, or reject this task` };
}

/** For a run that starts afresh. It takes the earlier change anew, and not at all if that was only to avoid a conflict. */
export function dependencyAfresh(after: Dependency | undefined): Dependency | undefined {
  return after && !after.fallback ? { ...after, tree: undefined } : undefined;
}

/** Whether a worker would get any further with a run whose next step is this. */
export function needsWorker({ state, reason }: RunState, step: DependentStep | null): boolean {
  if (state === "waiting_human") return step?.kind === "rebase";
  return !(state === "queued" && step?.kind === "wait" && step.reason === reason);
}

/** Null while an agent or the checks are at work on it, once it is over, and while a person has it stopped. */
function stageOf(run: RunState, after: Dependency, earlierSeq: number): "unstarted" | "held" | "accepted" | null {
  const { state, isSuspended, delivery, actions, last } = run;
  if (after.tree === undefined) return state === "queued" ? "unstarted" : null;
  if (state === "completed" || ENDED.includes(state) || !finalChangeOf(run)) return null;
  if (state !== "waiting_human") return isAccepted(run) ? "accepted" : null;
  // A forge may delete the branch below a pull request before we have seen the merge.
  const isStuckOnForge = delivery !== undefined && actions.at(-1)?.type !== "stop_requested" && last.seq < earlierSeq;
  return !isSuspended || isStuckOnForge ? "held" : null;
}

function changeToBuildOn(earlier: RunState): { commit: string; tree: string } | null {
  const change = finalChangeOf(earlier);
  const awaitsApproval = earlier.state === "waiting_human" && change?.verification.status === "VERIFIED";
  return earlier.delivery ?? (change && (awaitsApproval || isAccepted(earlier)) ? change.candidate : null);
}

function reasonAfterEnd({ taskId, state, isRolledBack, actions }: RunState): string {
  const isRejected = actions.some(({ type }) => type === "task_rejected");
  const ending =
    state === "failed" ? "has failed" : `was ${isRolledBack ? "rolled back" : isRejected ? "rejected" : state}`;
  return `it waits for ${taskId}, which ${ending}. Release that task, or reject this one`;
}
