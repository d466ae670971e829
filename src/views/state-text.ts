// States, decisions and zones in plain words. Their stored names are for programs.
import type { TaskState } from "../core/ledger/events.js";
import type { Decision } from "../core/verdict/gate.js";

const STATES: Partial<Record<TaskState, string>> = {
  waiting_human: "waiting for you",
  waiting_capacity: "waiting for capacity",
};

/** The reasons of the other decisions say what follows. */
const DECISIONS: Partial<Record<Decision, string>> = { give_up: "given up", quarantine: "quarantined" };

const ZONES = {
  RED: "RED means too risky for an agent to change.",
  YELLOW: "YELLOW means not known to be simple and well tested.",
};

export function describeState(state: TaskState): string {
  return STATES[state] ?? state;
}

export function describeDecision(decision: Decision, reason: string): string {
  return [DECISIONS[decision], reason].filter(Boolean).join(": ");
}

/** A sentence for each zone that the reasons for a risk name, other than GREEN. */
export function explainZones(reasons: readonly string[]): string[] {
  return Object.entries(ZONES)
    .filter(([zone]) => reasons.some((reason) => reason.startsWith(`${zone} (`)))
    .map(([, meaning]) => meaning);
}
