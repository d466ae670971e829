// The projections that a store keeps beside its events, so that lists and figures cost the same however long the ledger is.

import { z } from "zod";
import { sum } from "../collections.js";
import { dayOf } from "../days.js";
import { RemediationOutcome, remediationOutcome } from "../run/remediation.js";
import { attemptsMade, type RunState } from "../run/run-state.js";
import { Usage, unpricedTokens } from "../run/usage.js";
import { Decision } from "../verdict/gate.js";
import { RiskLevel } from "../verdict/risk.js";
import { Verdict } from "../verdict/verdict.js";
import { Cause, type LedgerEvent, TaskState, usageIn } from "./events.js";
import { isAtOrigin, whereItIs } from "./mirror.js";

export const RunRow = z.strictObject({
  /** Of the run's first event. It orders runs, and is the cursor for the next page. */
  seq: z.int(),
  run_id: z.string(),
  task_id: z.string(),
  title: z.string(),
  repository: z.string(),
  state: TaskState,
  /** Why it is in that state. */
  reason: z.string().nullable(),
  cause: Cause,
  advisory: z.boolean(),
  agent: z.string(),
  verdict: Verdict.nullable(),
  risk: RiskLevel.nullable(),
  decision: Decision.nullable(),
  attempts: z.int(),
  unsafe_claims: z.int(),
  usage: Usage,
  seconds: z.number(),
  branch: z.string().nullable(),
  remediation: RemediationOutcome.nullable(),
  started_at: z.iso.datetime(),
  updated_at: z.iso.datetime(),
  resumes_at: z.iso.datetime().nullable(),
  /** The agent whose capacity it waits for. */
  waits_for: z.string().nullable(),
  /** The earlier task that it builds on. */
  after: z.string().optional(),
  /** It is a mirror's copy, and the machine that it came from still has it. */
  at_origin: z.literal(true).optional(),
});
export type RunRow = z.infer<typeof RunRow>;

export function unsafeClaimsOf({ attempts }: RunState): number {
  return sum(attempts.flatMap(({ lanes }) => lanes.map(({ unsafeClaim }) => Number(unsafeClaim === true))));
}

export function reasonFor(run: RunState): string | null {
  const own = ownReason(run);
  return isAtOrigin(run) ? `${own ? `${own}; ` : ""}${whereItIs(run)}` : own;
}

function ownReason({ state, reason, attempts }: RunState): string | null {
  if (reason !== null || state === "running" || state === "queued") return reason;
  const { gateDecision, verification, report } = attempts.at(-1) ?? {};
  // That the operator must fix something is of no use without what.
  const isForOperator =
    gateDecision?.decision === "escalate" && verification?.status === "UNPROVEN" && report?.outcome !== "declined";
  return isForOperator ? verification.summary : (gateDecision?.reason ?? null);
}

/** `ledger verify` derives stored rows again, so any change to one, even of wording, needs a migration; each rebuilds them. */
export function rowOf(run: RunState): RunRow {
  const { contract, state } = run;
  const last = run.attempts.at(-1);
  const lacksCapacity = state === "waiting_capacity" && last?.report?.outcome === "no_capacity";
  return {
    seq: run.seq,
    run_id: run.runId,
    task_id: run.taskId,
    title: contract.title,
    repository: contract.repository,
    state,
    reason: reasonFor(run),
    cause: run.cause,
    advisory: contract.advisory,
    agent: contract.agent,
    verdict: last?.verification?.status ?? null,
    risk: last?.risk?.level ?? null,
    decision: last?.gateDecision?.decision ?? null,
    attempts: attemptsMade(run),
    unsafe_claims: unsafeClaimsOf(run),
    usage: run.spent.usage,
    seconds: Math.round(run.spent.seconds * 1000) / 1000,
    branch: run.isRolledBack ? null : (run.delivery?.branch ?? null),
    remediation: remediationOutcome(run),
    started_at: run.startedAt,
    updated_at: run.last.at,
    resumes_at: run.resumesAt,
    waits_for: lacksCapacity ? (last.agent ?? null) : null,
    ...(contract.after && { after: contract.after.task_id }),
    ...(isAtOrigin(run) && { at_origin: true }),
  };
}

/** The many events of checks at work change no row. */
export function changesRows({ type }: Pick<LedgerEvent, "type">): boolean {
  return type !== "check_started" && type !== "check_finished";
}

/** One day's figures, in UTC. A run counts on the day it began; what agents use counts on the day they used it. */
export const Tally = z.strictObject({
  runs: z.int(),
  /** Runs that have a verdict. */
  judged: z.int(),
  verified: z.int(),
  unsafe_claims: z.int(),
  seconds: z.number(),
  cost_usd: z.number(),
  /** The part of the cost that subscriptions pay for. */
  notional_cost_usd: z.number(),
  tokens: z.int(),
  unpriced_tokens: z.int(),
});
export type Tally = z.infer<typeof Tally>;

export const EMPTY_TALLY = Object.fromEntries(Tally.keyof().options.map((figure) => [figure, 0])) as Tally;

export function totalOf(tallies: readonly Tally[]): Tally {
  const totals = Tally.keyof().options.map((figure) => [figure, sum(tallies.map((tally) => tally[figure]))]);
  return Object.fromEntries(totals) as Tally;
}

export type Increment = [day: string, figure: keyof Tally, amount: number];

function increments(time: string, amounts: Partial<Tally>, sign = 1): Increment[] {
  return Object.entries(amounts).flatMap(([figure, amount]): Increment[] =>
    amount === 0 ? [] : [[dayOf(time), figure as keyof Tally, sign * amount]],
  );
}

/** What a row adds to the tallies; with a `sign` of -1, what takes that back. */
export function rowIncrements({ started_at, verdict, unsafe_claims, seconds }: RunRow, sign = 1): Increment[] {
  const judged = Number(verdict !== null);
  return increments(
    started_at,
    { runs: 1, judged, verified: Number(verdict === "VERIFIED"), unsafe_claims, seconds },
    sign,
  );
}

export function eventIncrements(event: LedgerEvent): Increment[] {
  const usage = usageIn(event);
  if (!usage) return [];
  const cost_usd = usage.cost_usd ?? 0;
  return increments(event.at, {
    cost_usd,
    notional_cost_usd: usage.notional ? cost_usd : 0,
    tokens: usage.input_tokens + usage.output_tokens,
    unpriced_tokens: unpricedTokens(usage),
  });
}
