// All that passes through Temporal: ids, times and fixed words. The workflows' sandbox loads this file too.
import type { Fact } from "../core/ledger/events.js";
import type { Step } from "../core/run/step.js";

export interface Settings {
  taskQueue: string;
  heartbeatMs: number;
}

/** One worker's spell at a task. It holds a slot and the lease from where the ledger has the run until that rests. */
export interface WorkerTurn {
  taskId: string;
  /** The same for all turns of a workflow, which count from 1. */
  series: string;
  number: number;
}

/** How a turn leaves its task. */
export type TaskStatus =
  | { is: "ready" }
  | { is: "waiting"; forMs: number | null }
  /** It is not for the fleet now: the queue is paused, its provider is spent, or another process has it. */
  | { is: "deferred" }
  | { is: "over" };

export type StepKind = Exclude<Step["kind"], "record">;

/** A step that `next` has chosen. It needs the turn's workspaces, so it goes to that worker's own task queue. */
export interface DueStep {
  turn: number;
  kind: StepKind;
  id: string;
  taskQueue: string;
}

export const CONTROLS = [
  "approval_granted",
  "goal_changed",
  "stop_requested",
  "task_rejected",
  "task_released",
  "task_restored",
  "task_resumed",
  "task_revised",
  "task_rolled_back",
] as const satisfies readonly Fact["type"][];

/** Each only says that the ledger has news. A control's brings the `seq` of its event. */
export const WAKING_SIGNALS = ["ready", ...CONTROLS] as const;
export const STEP_SIGNAL = "step_due";

export interface Activities extends Record<StepKind, (id: string) => Promise<void>> {
  dispatch(): Promise<void>;
  turn(turn: WorkerTurn): Promise<TaskStatus>;
}

/** Turns have a queue of their own, since only they take a worker's slots. */
export function turnQueueOf({ taskQueue }: Settings): string {
  return `${taskQueue}/turns`;
}
