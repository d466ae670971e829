import { z } from "zod";
import { FileChange } from "./change.js";
import { Contract } from "./contract.js";
import { Finding } from "./finding.js";
import { Decision } from "./gate.js";
import { Plan } from "./plan.js";
import { Risk } from "./risk.js";
import { CheckSummary, Verification } from "./verdict.js";
import { Rating } from "./zone.js";

export const TaskState = z.enum([
  "queued",
  "running",
  "waiting_capacity",
  "waiting_human",
  "quarantined",
  "completed",
  "failed",
  "cancelled",
]);
export type TaskState = z.infer<typeof TaskState>;

export const Usage = z.strictObject({
  /** All that was sent, cached or not. */
  input_tokens: z.int(),
  cached_input_tokens: z.int(),
  output_tokens: z.int(),
  /** Null where the agent reports no cost. */
  cost_usd: z.number().nullable(),
});
export type Usage = z.infer<typeof Usage>;

export const AgentReport = z.strictObject({
  outcome: z.enum(["finished", "declined", "timed_out", "no_capacity", "unauthenticated", "crashed"]),
  summary: z.string(),
  claimed_success: z.boolean(),
  usage: Usage.nullable(),
  /** When the provider says that capacity returns. */
  resumes_at: z.iso.datetime().nullable(),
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
/** Attempts count from 1. What happens before the first belongs to attempt 0. */
const attempt = z.int().min(0);

function fact<const T extends string, S extends z.ZodRawShape>(
  type: T,
  shape: S,
): z.ZodObject<{ type: z.ZodLiteral<T> } & S, z.core.$strict> {
  return z.strictObject({ type: z.literal(type), ...shape });
}

/** Something that happened in a run, before the ledger gives it a place. */
export const Fact = z.discriminatedUnion("type", [
  fact("task_created", { title: z.string(), tags: z.array(z.string()), metadata: z.record(z.string(), z.json()) }),
  fact("run_started", { contract: Contract, contract_hash: z.string() }),
  fact("baseline_recorded", { checks: z.array(CheckSummary), findings: z.array(Finding) }),
  fact("plan_recorded", { plan: Plan }),
  fact("attempt_started", { attempt, agent: z.string(), prompt: blob }),
  fact("agent_finished", { attempt, report: AgentReport, transcript: blob, duration_seconds: z.number() }),
  fact("candidate_committed", { attempt, candidate: Candidate, patch: blob }),
  fact("check_started", { attempt, name: z.string(), purpose: z.string() }),
  fact("check_finished", {
    attempt,
    purpose: z.string(),
    ...CheckSummary.shape,
    exit_code: z.int().nullable(),
    cached: z.boolean(),
    log: blob,
  }),
  fact("files_rated", { attempt, ratings: z.array(Rating) }),
  fact("verdict_reached", { attempt, tree: z.string(), verification: Verification, unsafe_claim: z.boolean() }),
  fact("decision_made", { attempt, risk: Risk, decision: Decision, reason: z.string() }),
  fact("approval_granted", { tree: z.string(), contract_hash: z.string(), by: z.string(), reason: z.string() }),
  fact("delivery_started", { tree: z.string() }),
  fact("change_delivered", { tree: z.string(), commit: z.string(), branch: z.string().nullable() }),
  fact("run_interrupted", { reason: z.string() }),
  fact("run_settled", { state: TaskState }),
]);
export type Fact = z.infer<typeof Fact>;
export type FactOf<T extends Fact["type"]> = Extract<Fact, { type: T }>;

/** An event's place in the ledger. It links to the event before it, and to the last one of its own task. */
export const Envelope = z.object({
  seq: z.int().min(1),
  at: z.iso.datetime(),
  task_id: z.string(),
  run_id: z.string(),
  prev_hash: z.string().nullable(),
  prev_task_hash: z.string().nullable(),
  hash: z.string(),
});
export type Envelope = z.infer<typeof Envelope>;

export type LedgerEvent = Envelope & Fact;

export function parseEvent(value: unknown): LedgerEvent {
  const envelope = Envelope.parse(value);
  const own = Object.entries(value as object).filter(([key]) => !(key in envelope));
  return { ...envelope, ...Fact.parse(Object.fromEntries(own)) };
}
