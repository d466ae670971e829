// Which of a person's controls applies to a run as it stands.

import { UsageError } from "../errors.js";
import { isPush } from "../forge/permission.js";
import { isAtOrigin, whereItIs } from "../ledger/mirror.js";
import type { RunState } from "./run-state.js";

export const TASK_CONTROLS = ["approve", "resume", "release", "goal", "reject", "rollback", "stop"] as const;
export type TaskControl = (typeof TASK_CONTROLS)[number];

const PARTICIPLES: Record<TaskControl, string> = {
  approve: "approved",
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
  if (order === null && ["resume", "release", "goal"].includes(control)) return "it was not made from a task or a goal";
  if (isPush(run.contract) && ["release", "goal"].includes(control)) return "it is a push, and has no agent";
  if (run.forgeState.end?.type === "pull_request_merged") return "its pull request is merged";
  switch (control) {
    case "approve":
      return obstacleToApproval(run);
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

/** A person may accept an UNPROVEN change, but never a refuted one. */
function obstacleToApproval(run: RunState): string | null {
  const { candidate, verification } = run.attempts.at(-1) ?? {};
  const status = verification?.status;
  if (run.state !== "waiting_human" && !(run.state === "failed" && status === "UNPROVEN")) return describeState(run);
  if (!candidate?.changes.length) return "it changed nothing";
  return status === "VERIFIED" || status === "UNPROVEN"
    ? null
    : status
      ? `its verdict is ${status}`
      : "it has no verdict";
}

/** For a task's latest run, the most likely first. */
export function controlsFor(run: RunState): TaskControl[] {
  return TASK_CONTROLS.filter((control) => obstacleTo(control, run) === null);
}

export function commandFor(control: TaskControl, runId: string): string {
  return `cbc ${control} ${runId}${control === "goal" ? ' "…"' : ""}`;
}

/** Refuses a control that does not apply, and says which do. */
export function requireApplies(control: TaskControl, run: RunState): void {
  const obstacle = obstacleTo(control, run);
  if (obstacle === null) return;
  const commands = controlsFor(run).map((other) => `\`${commandFor(other, run.runId)}\``);
  const merge = run.state === "completed" && run.delivery?.branch ? [`\`git merge ${run.delivery.branch}\``] : [];
  throw new UsageError(
    `run ${run.runId} cannot be ${PARTICIPLES[control]}: ${obstacle}`,
    run.contract.advisory
      ? "Commit or merge that change as usual."
      : `${commands.length > 0 ? `What applies now: ${[...merge, ...commands].join(", ")}. ` : ""}\`cbc show ${run.runId}\` says where it stands.`,
  );
}
