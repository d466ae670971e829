import type { Candidate } from "../ledger/events.js";
import type { Carried } from "../run/carried.js";
import type { RunState } from "../run/run-state.js";

export interface Delivered {
  commit: string;
  /** Null for a plain folder, which has no branches. */
  branch: string | null;
}

export interface Rebased extends Pick<Carried, "conflicts"> {
  tree: string;
}

export interface Delivery {
  /** Hands over exactly the candidate's tree. A second call for the same run and tree changes nothing. */
  deliver(run: RunState, candidate: Candidate): Promise<Delivered>;
  /** Whether the user has amended, rebased or reset away the commit on which the change stands. Delivery would bring it back. */
  hasLostBase(run: RunState): Promise<boolean>;
  /** Where else the change could stand: the commit below the uncommitted work, and then the one that the user is on now. */
  ownCommits(run: RunState): Promise<string[]>;
  /** The same edits on another base. A file that conflicts stays as `onto` has it. */
  rebase(base: string, candidate: Candidate, onto: string): Promise<Rebased>;
}
