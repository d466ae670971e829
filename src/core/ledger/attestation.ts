// A verdict as an in-toto Statement. docs/ledger.md describes the predicate.

import { z } from "zod";
import { Contract, Environment } from "../contract.js";
import { fold } from "../run/fold.js";
import type { RunState } from "../run/run-state.js";
import { deliveryBaseOf } from "../run/without-uncommitted.js";
import { secretsAmong } from "../secrets/known.js";
import { type Redactor, redactFreeText, redactor } from "../secrets/redact.js";
import { Decision } from "../verdict/gate.js";
import { Risk } from "../verdict/risk.js";
import { Verification } from "../verdict/verdict.js";
import { LedgerPosition } from "./checkpoint.js";
import type { LedgerEvent } from "./events.js";

export const STATEMENT_PAYLOAD = "application/vnd.in-toto+json";
const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE = "urn:correct-by-construction:verdict:v1";

const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

/** The part of a contract that decides a verdict. The rest is about the agent and this machine, and stays private. */
export const JudgingTerms = z.object({
  ...Contract.pick({
    folder: true,
    intent: true,
    allowed_files: true,
    may_change_tests: true,
    checks: true,
    required_checks: true,
    holdout: true,
    analysis: true,
    probing: true,
  }).shape,
  ...Environment.pick({ setup: true, build: true }).shape,
});
export type JudgingTerms = z.infer<typeof JudgingTerms>;

export const Statement = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.tuple([z.object({ name: z.string(), digest: z.object({ gitTree: objectId }) })]),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: z.object({
    verifier: z.object({ name: z.string(), version: z.string(), public_key: z.string() }),
    run_id: z.string(),
    task_id: z.string(),
    title: z.string(),
    judged_at: z.iso.datetime(),
    base: objectId,
    contract_hash: z.string(),
    terms: JudgingTerms,
    /** Without isolation, the code under test could reach the key that signed this. */
    isolated: z.boolean(),
    network: z.boolean(),
    verification: Verification,
    risk: Risk.nullable(),
    decision: Decision.nullable(),
    approved_by: z.string().nullable(),
    /** The event of the verdict. */
    ledger: LedgerPosition,
  }),
});
export type Statement = z.infer<typeof Statement>;

export type VerdictEvent = Extract<LedgerEvent, { type: "verdict_reached" }>;

/** The verdict that stands for a run: that on the selected candidate of its last attempt. */
export function verdictEventOf(
  { attempts, runId }: RunState,
  events: readonly LedgerEvent[],
): VerdictEvent | undefined {
  const last = attempts.at(-1);
  if (!last?.verification) return undefined;
  return events
    .filter((event) => event.type === "verdict_reached")
    .findLast(
      ({ run_id, attempt, lane = 1 }) =>
        run_id === runId && attempt === last.number && lane === (last.selection?.lane ?? lane),
    );
}

/** Of the last run among a task's events. Null until that has a verdict. */
export function statementOf(
  events: readonly LedgerEvent[],
  verifier: Statement["predicate"]["verifier"],
  redact: Redactor,
): Statement | null {
  const run = fold(events);
  // What is delivered is what others will want to check.
  const separated = events.findLast((event) => event.type === "change_separated" && event.run_id === run.runId);
  const verdict =
    separated?.type === "change_separated"
      ? { ...separated, tree: separated.candidate.tree }
      : verdictEventOf(run, events);
  if (!verdict) return null;
  const { contract } = run;
  const last = run.attempts.at(-1);
  return {
    _type: STATEMENT_TYPE,
    subject: [{ name: contract.repository.split("/").at(-1) ?? "", digest: { gitTree: verdict.tree } }],
    predicateType: PREDICATE_TYPE,
    predicate: {
      verifier,
      run_id: run.runId,
      task_id: run.taskId,
      title: contract.title,
      judged_at: verdict.at,
      base: deliveryBaseOf(run),
      contract_hash: run.contractHash,
      terms: publicTerms(contract, redact),
      isolated: contract.environment.isolated,
      network: contract.environment.network,
      verification: verdict.verification,
      risk: last?.risk ?? null,
      decision: last?.gateDecision?.decision ?? null,
      approved_by: run.approval?.by ?? null,
      ledger: { seq: verdict.seq, hash: verdict.hash },
    },
  };
}

/** The ledger keeps commands and their variables as they are. What is passed around may not. */
export function publicRedactor({ analysis, checks }: Contract, redact: Redactor): Redactor {
  const hide = redactor([analysis, ...checks].flatMap(({ env }) => secretsAmong(env)));
  return (text) => hide(redact(text));
}

export function publicTerms(contract: Contract, redact: Redactor): JudgingTerms {
  const terms = JudgingTerms.parse({ ...contract, ...contract.environment });
  return redactFreeText(terms, publicRedactor(contract, redact), true);
}

/** An event as a server shows it. Its hash no longer fits where a secret was hidden. */
export function publicEvent(event: LedgerEvent): LedgerEvent {
  // A row that was tampered with may lack anything.
  const contract = "contract" in event ? Contract.safeParse(event.contract).data : undefined;
  if (!contract || !("contract" in event)) return event;
  const { checks, analysis, environment } = event.contract;
  const hidden = redactFreeText(
    { checks, analysis, environment },
    publicRedactor(contract, (text) => text),
    true,
  );
  return { ...event, contract: { ...event.contract, ...hidden } };
}
