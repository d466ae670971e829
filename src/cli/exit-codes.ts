import type { RunResult, Verdict } from "../index.js";

export const EXIT = {
  done: 0,
  refuted: 1,
  usage: 2,
  timedOut: 3,
  unproven: 4,
  held: 5,
  bug: 70,
  interrupted: 130,
} as const;

const BY_VERDICT = { VERIFIED: EXIT.done, FALSIFIED: EXIT.refuted, TIMED_OUT: EXIT.timedOut, UNPROVEN: EXIT.unproven };

export function exitCodeOfVerdict(verdict: Verdict): number {
  return BY_VERDICT[verdict];
}

export function exitCodeOf({ state, suspended, verification }: RunResult, signal?: AbortSignal): number {
  return state === "cancelled" || (suspended && (signal?.aborted || verification.status !== "VERIFIED"))
    ? EXIT.interrupted
    : BY_VERDICT[verification.status];
}
