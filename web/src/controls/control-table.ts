import { Check, type LucideIcon, MessageSquare, Pencil, Play, RotateCw, Square, Undo2, X } from "lucide-react";
import type { TaskControl } from "../../../src/core/run/controls.js";
import type { RunResult } from "../../../src/views/result.js";

interface ControlWords {
  verb: string;
  Icon: LucideIcon;
  effect: string;
  isDestructive?: boolean;
  shortcut?: string;
}

const CONTROLS: Record<TaskControl, ControlWords> = {
  approve: {
    verb: "Approve",
    Icon: Check,
    effect: "Exactly this tree is approved, and then delivered.",
    shortcut: "a",
  },
  revise: {
    verb: "Ask for changes",
    Icon: MessageSquare,
    effect:
      "The agent goes on from this change, and it is verified again. You can still come back and approve this one.",
    shortcut: "c",
  },
  resume: { verb: "Resume", Icon: Play, effect: "The task goes back in the queue, and goes on from where it was." },
  release: {
    verb: "Release",
    Icon: RotateCw,
    effect:
      "A new run is queued, from the files as they are now. If a protected path held the task, it may now start there.",
  },
  goal: {
    verb: "Change goal",
    Icon: Pencil,
    effect: "This run ends. A new one starts afresh with the goal below, and the agent is told nothing of this one.",
  },
  reject: { verb: "Reject", Icon: X, effect: "The task ends. Its change can still be read.", isDestructive: true },
  rollback: {
    verb: "Roll back",
    Icon: Undo2,
    effect: "The task ends, and what it made is removed. This is refused if it would touch a person's work.",
    isDestructive: true,
  },
  stop: {
    verb: "Stop",
    Icon: Square,
    effect: "Its agents and checks are ended. It then waits for a person.",
    isDestructive: true,
  },
};

const GO_BACK: ControlWords = {
  ...CONTROLS.approve,
  verb: "Go back and approve",
  effect: "The revision ends. Exactly this tree is verified again in a new run, and then delivered.",
};

export function wordsOfControl(control: TaskControl, { next_run_id }: RunResult): ControlWords {
  return control === "approve" && next_run_id !== null ? GO_BACK : CONTROLS[control];
}
