import type { ChallengeOutcome } from "../challenge/facts.js";
import type { Contract } from "../contract.js";
import type { ForgeState } from "../forge/state.js";
import type { AgentReport, Candidate, Cause, FactOf, LedgerEvent, TaskState } from "../ledger/events.js";
import type { GateDecision } from "../verdict/gate.js";
import type { Risk } from "../verdict/risk.js";
import type { Verification } from "../verdict/verdict.js";
import type { Rating } from "../verdict/zone.js";
import type { Carried } from "./carried.js";
import type { Plan } from "./plan.js";
import type { Usage } from "./usage.js";

/** How far one agent's turn has come, from its prompt to a verdict. */
export interface TurnProgress {
  agent?: string;
  prompt?: string;
  report?: AgentReport;
  agentSeconds?: number;
  /** The files as the agent left them. */
  tree?: string;
  candidate?: Candidate;
  /** The files that it touches, on the base's map. */
  ratings?: Rating[];
  /** As the checks alone gave it. */
  verdict?: Verification;
  challenge?: ChallengeOutcome;
  /** The verdict, with the challenge's findings and gaps among its own. */
  verification?: Verification;
  unsafeClaim?: boolean;
}

/** An attempt has a lane for each candidate. They count from 1. */
export interface Lane extends TurnProgress {
  lane: number;
  /** The `seq` at which its candidate was committed. */
  committedAt?: number;
  /** What it had used when it was ended early. */
  stopped?: FactOf<"agent_stopped">;
}

/**
 * Its own progress is that of the selected lane; a sequential run's one lane needs no selecting.
 * Attempt 0 exists only where the baseline showed that no agent could help.
 */
export interface Attempt extends TurnProgress {
  number: number;
  lanes: readonly Lane[];
  selection?: FactOf<"candidate_selected">;
  risk?: Risk;
  gateDecision?: GateDecision;
  review?: FactOf<"review_finished">;
}

/** A challenge belongs to the run, and serves all of its attempts. */
export interface ChallengeProgress {
  /** The challenger is at work. */
  isRunning: boolean;
  written?: FactOf<"challenge_written">;
  sorted?: FactOf<"challenge_sorted">;
  kept?: FactOf<"challenge_kept">;
}

export interface Spending {
  usage: Usage;
  unpricedTokens: number;
  /** Time at work. Waiting is free, and so is the time after a crash. */
  seconds: number;
}

/** What a person did to a run. */
export type Action = Extract<LedgerEvent, { by: string; reason: string }>;

export interface RunState {
  taskId: string;
  runId: string;
  cause: Cause;
  /** The task's run before this one. */
  before: RunState | null;
  /** The blob of what was asked for. Without one, no other process can take the run up. */
  order: string | null;
  /** Of the whole task. There are none while it is known to one machine only. */
  bundles: readonly FactOf<"commits_bundled">[];
  /** Until the run has started, this is only a draft. */
  contract: Contract;
  contractHash: string;
  hasStarted: boolean;
  state: TaskState;
  /** Why it is in that state, where the last ruling does not say. */
  reason: string | null;
  /** It was put aside in mid-work, and can go on from there. */
  isSuspended: boolean;
  resumesAt: string | null;
  /** The last is the one that stands: the latest, unless the run has gone back to an earlier one. */
  attempts: readonly Attempt[];
  baseline?: FactOf<"baseline_recorded">;
  plan?: Plan;
  checkRuns: readonly FactOf<"check_finished">[];
  challenge: ChallengeProgress;
  /** The reviewer is at work. */
  isReviewerRunning: boolean;
  diagnosis?: FactOf<"diagnosis_finished">;
  approval?: FactOf<"approval_granted">;
  /** Its change without the uncommitted work that the run began on. */
  separated?: FactOf<"change_separated">;
  delivery?: FactOf<"change_delivered">;
  mergeRequest?: FactOf<"merge_requested">;
  merge?: FactOf<"merge_started" | "change_merged">;
  wasApplied?: true;
  carried?: Carried;
  actions: readonly Action[];
  forgeState: ForgeState;
  isRolledBack: boolean;
  /** The hook has been told of the present wait. */
  isNotified: boolean;
  spent: Spending;
  /** Waits for capacity, and crashes, since the run last got any further. */
  failuresInARow: { waits: number; crashes: number };
  /** The place and time of its first event. */
  seq: number;
  startedAt: string;
  last: Pick<LedgerEvent, "at" | "hash" | "seq" | "type" | "provenance">;
}

/** An attempt's own progress, as that of the lane which it came from. */
export function laneOf(attempt: Attempt): Lane {
  return { ...attempt, lane: attempt.selection?.lane ?? 1 };
}

/** The task's runs up to this one, oldest first. */
export function runsUpTo(run: RunState): RunState[] {
  return run.before ? [...runsUpTo(run.before), run] : [run];
}

/** The attempts that this run builds on, and then its own. A remediation and a revision go on from the run before. */
export function attemptsIncludingEarlierRun(run: RunState): readonly Attempt[] {
  const goesOn = run.cause === "remediation" || run.cause === "revision";
  return goesOn && run.before ? [...run.before.attempts, ...run.attempts] : run.attempts;
}

/** The attempt whose files and evidence attempt `number` starts from. */
export function attemptBefore(run: RunState, number: number): Attempt | undefined {
  const own = run.attempts.find((attempt) => attempt.number === number - 1);
  return own ?? attemptsIncludingEarlierRun(run).findLast((attempt) => !run.attempts.includes(attempt));
}

/** A wait for capacity spends no attempt. */
export function attemptsMade({ attempts }: RunState): number {
  return attempts.filter(({ number, report }) => number > 0 && report?.outcome !== "no_capacity").length;
}

/** The gate or a person has let the run's last candidate through. */
export function isAccepted({ attempts, approval }: RunState): boolean {
  const { candidate, gateDecision } = attempts.at(-1) ?? {};
  if (!candidate) return false;
  return approval?.tree === candidate.tree ? !approval.keep_tests : gateDecision?.decision === "deliver";
}

export function needsPerson(state: TaskState): boolean {
  return state === "waiting_human" || state === "quarantined";
}
