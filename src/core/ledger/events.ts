import { z } from "zod";
import { ROLES } from "../access.js";
import { Origin } from "../address.js";
import { AnyJson } from "../any-json.js";
import { ChallengeOutcome, Dropped, SortedChallenge } from "../challenge/facts.js";
import { FileChange } from "../change.js";
import { Contract } from "../contract.js";
import { Arming, ForgeAction, Observation, PullRequestLink } from "../forge/facts.js";
import { LeftOut } from "../left-out.js";
import { Diagnosis, Review } from "../prompts/review.js";
import { Carried, ChangeRequest } from "../run/carried.js";
import { Plan } from "../run/plan.js";
import { TASK_STATES } from "../run/task-states.js";
import { Usage } from "../run/usage.js";
import { Finding } from "../verdict/finding.js";
import { Decision, Limit } from "../verdict/gate.js";
import { Risk, RiskLevel } from "../verdict/risk.js";
import { CheckSummary, Verdict, Verification } from "../verdict/verdict.js";
import { Rating } from "../verdict/zone.js";

export const TaskState = z.enum(TASK_STATES);
export type TaskState = z.infer<typeof TaskState>;

/** What gave rise to a run. All but a direct one go through the queue. */
export const Cause = z.enum([
  "direct",
  "submitted",
  "remediation",
  "release",
  "goal",
  "rebase",
  "push",
  "revision",
  "restore",
]);
export type Cause = z.infer<typeof Cause>;

export const AgentReport = z.strictObject({
  outcome: z.enum(["finished", "declined", "timed_out", "no_capacity", "unauthenticated", "crashed"]),
  summary: z.string(),
  claimed_success: z.boolean(),
  usage: Usage.nullable(),
  /** When the provider says that capacity returns. */
  resumes_at: z.iso.datetime().nullable(),
  /** Files outside its workspace that it was seen to change. */
  wrote_outside: z.array(z.string()).optional(),
  /** A folder with those files as they were before. */
  backup: z.string().optional(),
  /** Its edits that no change can hold. */
  left_out: z.array(LeftOut).optional(),
  /** What it said against challenge tests, a line each. */
  disputes: z.array(z.strictObject({ reason: z.string() })).optional(),
});
export type AgentReport = z.infer<typeof AgentReport>;

export const Candidate = z.strictObject({
  commit: z.string(),
  tree: z.string(),
  /** The commit whose files the agent started from. */
  parent: z.string(),
  changes: z.array(FileChange),
});
export type Candidate = z.infer<typeof Candidate>;

/** The SHA-256 of a text in the blob store. */
const blob = z.string().regex(/^[0-9a-f]{64}$/);
const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
/** Attempts count from 1. What happens before the first belongs to attempt 0. */
const attempt = z.int().min(0);
/** Which of an attempt's candidates is meant. The default is 1. */
const lane = z.int().min(1).optional();
/** Who used a control, and why. */
const person = { by: z.string(), reason: z.string() };

/** How a call of the reviewer ended. With no `answer`, `problem` says why; with no `report`, it was never called. */
const consultation = {
  attempt,
  reviewer: z.string(),
  tree: z.string(),
  report: AgentReport.nullable(),
  problem: z.string().nullable(),
  edited: z.boolean(),
  transcript: blob,
  duration_seconds: z.number(),
};

/** One move of a local branch, `from` one commit `to` another. The checks of the run `verified_in` ran on its `tree`. */
const move = {
  target: z.string(),
  from: objectId,
  to: objectId,
  tree: objectId,
  verified_in: z.string(),
  verdict: Verdict,
  /** The one that holds this task's change. In a batch, others lie above it. */
  commit: objectId,
  asked_by: z.string(),
};

function fact<const T extends string, S extends z.ZodRawShape>(
  type: T,
  shape: S,
): z.ZodObject<{ type: z.ZodLiteral<T> } & S, z.core.$strict> {
  return z.strictObject({ type: z.literal(type), ...shape });
}

/** Something that happened in a run, before the ledger gives it a place. */
export const Fact = z.discriminatedUnion("type", [
  fact("task_created", {
    title: z.string(),
    tags: z.array(z.string()),
    metadata: z.record(z.string(), AnyJson),
    by: z.string().optional(),
  }),
  // The contract of a queued run is a draft. `order` is what was asked for, from which any process can draft it again.
  fact("run_queued", { cause: Cause, order: blob, contract: Contract, carried: Carried.optional() }),
  fact("run_started", { contract: Contract, contract_hash: z.string(), order: blob.optional() }),
  /** What another machine needs to have these commits. With no `bundle`, the remote has them. */
  fact("commits_bundled", { origin: Origin, commits: z.array(objectId), bundle: blob.nullable() }),
  fact("run_resumed", { after_crash: z.boolean() }),
  fact("baseline_recorded", {
    checks: z.array(CheckSummary),
    findings: z.array(Finding),
    /** Some checks are left to run while the agent works. The whole is recorded then. */
    is_partial: z.literal(true).optional(),
  }),
  fact("plan_recorded", { plan: Plan }),

  fact("challenge_started", { challenger: z.string(), prompt: blob }),
  /** With no `report` the challenger was not called, and any files are from an earlier call. With no files, `problem` says why. */
  fact("challenge_written", {
    challenger: z.string(),
    report: AgentReport.nullable(),
    files: z.array(z.strictObject({ path: z.string(), blob })),
    dropped: z.array(Dropped),
    problem: z.string().nullable(),
    transcript: blob.optional(),
    duration_seconds: z.number(),
  }),
  fact("challenge_sorted", SortedChallenge.shape),
  fact("challenge_run", { attempt, lane, ...ChallengeOutcome.shape }),
  /** The approved change has gained these tests, and the approval now holds for `tree`. */
  fact("challenge_kept", { tree: z.string(), tests: z.array(z.strictObject({ path: z.string(), name: z.string() })) }),

  fact("attempt_started", { attempt, lane, agent: z.string(), prompt: blob }),
  fact("agent_finished", {
    attempt,
    lane,
    report: AgentReport,
    tree: z.string().optional(),
    transcript: blob,
    duration_seconds: z.number(),
  }),
  fact("agent_stopped", { attempt, lane, usage: Usage.nullable(), transcript: blob, duration_seconds: z.number() }),
  fact("candidate_committed", {
    attempt,
    lane,
    candidate: Candidate,
    patch: blob,
    /** From the change that a person read, and asked to have revised. */
    patch_since_review: blob.optional(),
  }),
  fact("check_started", { attempt, lane, name: z.string(), purpose: z.string() }),
  fact("check_finished", {
    attempt,
    lane,
    purpose: z.string(),
    ...CheckSummary.shape,
    exit_code: z.int().nullable(),
    cached: z.boolean(),
    log: blob,
  }),
  fact("files_rated", { attempt, lane, ratings: z.array(Rating) }),
  fact("verdict_reached", {
    attempt,
    lane,
    tree: z.string(),
    verification: Verification,
    unsafe_claim: z.boolean(),
    /** The lane with the same tree, in which the checks ran. */
    same_as_lane: lane,
  }),
  fact("candidate_selected", {
    attempt,
    lane: lane.unwrap(),
    reason: z.string(),
    ranking: z.array(z.strictObject({ lane: z.int(), verdict: Verdict, risk: RiskLevel, score: z.number() })),
  }),
  fact("decision_made", { attempt, risk: Risk, decision: Decision, reason: z.string(), limit: Limit.optional() }),

  fact("review_started", { attempt, reviewer: z.string(), purpose: z.enum(["review", "diagnosis"]), prompt: blob }),
  fact("review_finished", { ...consultation, answer: Review.nullable() }),
  fact("diagnosis_finished", { ...consultation, answer: Diagnosis.nullable() }),

  /** The same edits on a commit of the user's own, without their uncommitted work, and the verdict on them there. */
  fact("change_separated", { attempt, base: objectId, candidate: Candidate, verification: Verification }),
  fact("delivery_started", { tree: z.string() }),
  fact("change_delivered", { tree: z.string(), commit: z.string(), branch: z.string().nullable() }),
  fact("run_suspended", { state: TaskState.extract(["queued", "waiting_human"]), reason: z.string() }),
  /** `on_request` is set if a person or a signal ended the run, and not an error. */
  fact("run_interrupted", { reason: z.string(), on_request: z.boolean().optional() }),
  fact("run_settled", { state: TaskState, reason: z.string().optional(), resumes_at: z.iso.datetime().optional() }),
  /** A job on GitHub Actions was asked for. It will have the ticket in its title. */
  fact("job_dispatched", { ticket: z.string() }),
  fact("person_notified", { problem: z.string().nullable() }),

  fact("forge_observed", { observation: Observation }),
  fact("forge_deferred", { reason: z.string(), retry_at: z.iso.datetime().nullable() }),
  /** With nothing `carried`, the new base holds the change already. */
  fact("change_rebased", { onto: z.string(), carried: Carried.nullable() }),
  // A call ends in one of the five after it.
  fact("forge_call_started", { action: ForgeAction, commit: z.string().optional() }),
  fact("pull_request_offered", { pull: PullRequestLink }),
  fact("auto_merge_answered", { arming: Arming }),
  fact("auto_merge_disarmed", {}),
  fact("ci_rerun", { checks: z.array(z.string()) }),
  fact("forge_call_finished", { action: ForgeAction }),
  fact("pull_request_merged", { commit: z.string().nullable(), as_verified: z.boolean() }),
  fact("pull_request_closed", {}),

  /** `task_ids` are all that were to be merged together, in order. */
  fact("merge_requested", { ...person, target: z.string(), task_ids: z.array(z.string()) }),
  fact("merge_started", move),
  fact("change_merged", move),
  /** It was written into a person's files. */
  fact("change_applied", {}),

  fact("approval_granted", {
    ...person,
    tree: z.string(),
    contract_hash: z.string(),
    /** The challenge tests that the change passes are to be added to it first. */
    keep_tests: z.literal(true).optional(),
  }),
  fact("task_rejected", person),
  fact("task_released", person),
  fact("goal_changed", { ...person, goal: z.string() }),
  fact("task_revised", ChangeRequest.shape),
  /** It goes back to the change of an earlier run. */
  fact("task_restored", { ...person, from_run_id: z.string() }),
  fact("task_rolled_back", { ...person, branch: z.string().nullable() }),
  fact("stop_requested", person),
  fact("task_resumed", person),
  /** It ends here, and goes on in the team's store that has this address and id. */
  fact("task_moved", { ...person, to: z.string(), store_id: z.string() }),

  // These concern no one task, and have empty ids.
  fact("queue_paused", person),
  fact("queue_stopped", person),
  fact("queue_resumed", person),
  /** `digest` is the SHA-256 of the secret. */
  fact("token_added", { ...person, name: z.string(), role: z.enum(ROLES), digest: z.string() }),
  fact("token_revoked", { ...person, name: z.string() }),
  /** Logs that only events up to `through_seq` name may be gone. */
  fact("logs_pruned", { ...person, through_seq: z.int() }),
  /** Under an id of its own, which no task can have. */
  fact("comparison_recorded", { results: blob }),
]);
export type Fact = z.infer<typeof Fact>;
export type FactOf<T extends Fact["type"]> = Extract<Fact, { type: T }>;

/** A fact to be recorded: in the run at hand, unless it names a later run of the same task. */
export type Entry = Fact & { run_id?: string };

/** What the call of an agent that this fact ends has used. */
export function usageIn(fact: Fact): Usage | null {
  if (fact.type === "agent_stopped") return fact.usage;
  return "report" in fact ? (fact.report?.usage ?? null) : null;
}

/** Of an event that was mirrored: its place in the ledger that first recorded it, and that ledger's signature. */
export const Provenance = z.strictObject({
  machine: z.string(),
  seq: z.int().min(1),
  task_id: z.string(),
  prev_hash: z.string().nullable(),
  prev_task_hash: z.string().nullable(),
  hash: z.string(),
  checkpoint: z.string().nullable(),
  /** The log that it names was gone by then. */
  logs_pruned: z.literal(true).optional(),
});
export type Provenance = z.infer<typeof Provenance>;

/** An event's place in the ledger. It links to the event before it, and to the last one of its own task. */
export const Envelope = z.object({
  seq: z.int().min(1),
  at: z.iso.datetime(),
  task_id: z.string(),
  run_id: z.string(),
  prev_hash: z.string().nullable(),
  prev_task_hash: z.string().nullable(),
  hash: z.string(),
  provenance: Provenance.optional(),
});
export type Envelope = z.infer<typeof Envelope>;

export type LedgerEvent = Envelope & Fact;

export function parseEvent(value: unknown): LedgerEvent {
  const envelope = Envelope.parse(value);
  const own = Object.entries(value as object).filter(([key]) => !(key in envelope));
  return { ...envelope, ...Fact.parse(Object.fromEntries(own)) };
}
