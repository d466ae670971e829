import type { Candidate } from "../ledger/events.js";
import type { RunState } from "../run/run-state.js";

export interface Delivered {
  commit: string;
  /** Null for a plain folder, which has no branches. */
  branch: string | null;
}

/** Hands over exactly the candidate's tree. A second call for the same run and tree changes nothing. */
export type Delivery = (run: RunState, candidate: Candidate) => Promise<Delivered>;
