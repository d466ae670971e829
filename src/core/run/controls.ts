// Which of a person's controls applies to a run as it stands.

import { UsageError } from "../errors.js";
import { isPush } from "../forge/permission.js";
import { isAtOrigin, whereItIs } from "../ledger/mirror.js";
import { isAccepted, type RunState, runsUpTo } from "./run-state.js";

export const TASK_CONTROLS = ["approve", "revise", "resume", "release", "goal", "reject", "rollback", "stop"] as const;
export type TaskControl = (typeof TASK_CONTROLS)[number];

const TREE_CHARS = 10;

const PARTICIPLES: Record<TaskControl, string> = {
  approve: "approved",
  revise: "revised",
  resume: "resumed",
  release: "released",
  goal: "given a new goal",
  reject: "rejected",
  rollback: "rolled back",
  stop: "stopped",
};

function describeState({ state, isRolledBack, delivery }: RunState): string {
  if (isRolledBack) return "it was rolled back";
  if (delivery?.branch && state === "completed") return "it is already delivered";
  return `it is ${{ waiting_human: "waiting for a person", waiting_capacity: "waiting for capacity" }[state as string] ?? state}`;
}

function hasVerifiedChange({ attempts }: RunState): boolean {
  return attempts.at(-1)?.verification?.status === "VERIFIED";
}

/** Why the control does not apply, or null if it does. */
function obstacleTo(control: TaskControl, run: RunState): string | null {
  const { state, order, isSuspended, isRolledBack } = run;
  const unless = (applies: boolean): string | null => (applies ? null : describeState(run));
  if (run.contract.advisory) return "it only judged an existing change";
  if (isAtOrigin(run)) return whereItIs(run);
  if (run.contract.experiment) return "it is part of a comparison";
  if (order === null && ["revise", "resume", "release", "goal"].includes(control))
    return "it was not made from a task or a goal";
  if (isPush(run.contract) && ["revise", "release", "goal"].includes(control)) return "it is a push, and has no agent";
  if (run.contract.targets.length > 0 && ["revise", "goal"].includes(control))
    return "it is a proposal, and has no agent";
  if (run.forgeState.end?.type === "pull_request_merged") return "its pull request is merged";
  if (run.merge?.type === "change_merged") return `it is merged into ${run.merge.target}`;
  switch (control) {
    case "approve":
      return obstacleToApproval(run);
    case "revise":
      return obstacleToRevision(run);
    case "resume":
      return unless(state === "waiting_capacity" || (state === "waiting_human" && isSuspended));
    case "release":
      if (state === "waiting_human" && hasVerifiedChange(run) && !isSuspended) return "it is waiting for approval";
      return unless(["quarantined", "waiting_human", "failed", "cancelled"].includes(state));
    case "goal":
      return unless(state !== "running" && state !== "completed");
    case "reject":
      return unless(["queued", "waiting_capacity", "waiting_human", "quarantined"].includes(state));
    case "rollback":
      return unless(state !== "running" && !isRolledBack);
    case "stop":
      return unless(["running", "queued", "waiting_capacity"].includes(state));
  }
}

function obstacleToApproval(run: RunState): string | null {
  const isUnproven = run.attempts.at(-1)?.verification?.status === "UNPROVEN";
  const waits = run.state === "waiting_human" || (run.state === "failed" && isUnproven);
  return waits ? obstacleInChange(run) : describeState(run);
}

/** A person may accept an UNPROVEN change, but never a refuted one. */
function obstacleInChange({ attempts }: RunState): string | null {
  const { candidate, verification } = attempts.at(-1) ?? {};
  if (!candidate?.changes.length) return "it changed nothing";
  if (!verification) return "it has no verdict";
  return ["VERIFIED", "UNPROVEN"].includes(verification.status) ? null : `its verdict is ${verification.status}`;
}

function obstacleToRevision(run: RunState): string | null {
  const { state, attempts, forgeState, contract } = run;
  const { candidate, verification } = attempts.at(-1) ?? {};
  const isOffered = state === "waiting_capacity" && forgeState.offeredAt !== null;
  const waitsForEarlier = state === "queued" && contract.after !== undefined && isAccepted(run);
  const isAtRest = ["waiting_human", "failed"].includes(state) || (state === "completed" && !contract.forge);
  if (!isAtRest && !isOffered && !waitsForEarlier) return describeState(run);
  if (!candidate?.changes.length) return "it changed nothing";
  return verification ? null : "it has no verdict";
}

/** Whether a person may still approve the change of an earlier run: they had it revised, and nothing has settled that. */
export function mayGoBackTo(earlier: RunState, latest: RunState): boolean {
  const since = runsUpTo(latest).filter(({ seq }) => seq > earlier.seq);
  const isSettled = latest.state === "completed" || since.some((run) => run.isRolledBack || run.cause === "goal");
  const wasSetAside = earlier.actions.some(({ type }) => type === "task_revised");
  return wasSetAside && !isSettled && !isAtOrigin(latest) && obstacleInChange(earlier) === null;
}

/** The most likely first. */
export function controlsFor(run: RunState, latest: RunState = run): TaskControl[] {
  if (run.runId !== latest.runId) return mayGoBackTo(run, latest) ? ["approve"] : [];
  return TASK_CONTROLS.filter((control) => obstacleTo(control, run) === null);
}

/**
 * Names where a task stands, by its latest run. It changes when a person acts, and when the run comes to rest or delivers,
 * but not with each step of its work: a run that is at work could otherwise never be stopped.
 */
export function stateIdOf({ runId, state, actions, attempts, delivery }: RunState): string {
  const isAtWork = ["queued", "running", "waiting_capacity"].includes(state);
  const tree = isAtWork ? delivery?.tree : attempts.at(-1)?.candidate?.tree;
  return [runId, actions.length, isAtWork ? "open" : state, tree?.slice(0, TREE_CHARS) ?? "none"].join(".");
}

/** Refuses a control that was chosen when the task stood elsewhere. */
export function requireUnmoved(latest: RunState, stateId: string | undefined): void {
  if (stateId === undefined || stateId === stateIdOf(latest)) return;
  throw new UsageError(
    `the task ${latest.taskId} has moved on since you looked: ${describeState(latest)}`,
    "Nothing was changed. Look at it again, and then decide.",
  );
}

export function commandFor(control: TaskControl, runId: string): string {
  return `cbc ${control} ${runId}${control === "goal" || control === "revise" ? ' "…"' : ""}`;
}

/** Refuses a control that does not apply, and says which do. */
export function requireApplies(control: TaskControl, run: RunState): void {
  const obstacle = obstacleTo(control, run);
  if (obstacle === null) return;
  const commands = controlsFor(run).map((other) => `\`${commandFor(other, run.runId)}\``);
  throw new UsageError(
    `run ${run.runId} cannot be ${PARTICIPLES[control]}: ${obstacle}`,
    run.contract.advisory
      ? "Commit or merge that change as usual."
      : `${commands.length > 0 ? `What applies now: ${commands.join(", ")}. ` : ""}\`cbc show ${run.runId}\` says where it stands.`,
  );
}
