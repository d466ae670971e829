import { UsageError } from "../../core/errors.js";
import { STATEMENT_PAYLOAD, statementOf } from "../../core/ledger/attestation.js";
import { canonicalJson } from "../../core/ledger/chain.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import type { RunState } from "../../core/run/run-state.js";
import { type DsseEnvelope, signEnvelope } from "../../system/crypto/dsse.js";
import { VERSION } from "../../system/installation.js";
import { findRun, historyUpTo } from "../queries/history.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { trustedSignersOf } from "./keys.js";

/** The signed statement of a run's verdict. */
export function attestation(id: string, options: Options = {}): Promise<DsseEnvelope> {
  return withSession(options, async (session) => {
    const { task_id: taskId, run_id: runId, verdict } = await findRun(session, id);
    const envelope = await attestationOf(session, { taskId, runId });
    if (envelope) return envelope;
    if (verdict !== null)
      throw new UsageError(
        `another machine recorded part of the run ${runId}, and this one vouches only for keys that it trusts`,
        "Name a file with the team's public keys as `trusted_keys` in the config. `cbc ledger key` prints each.",
      );
    throw new UsageError(`the run ${runId} has no verdict to attest`, `\`cbc show ${runId}\` says where it stands.`);
  });
}

export class UnsignedRecordError extends UsageError {
  constructor(runId: string) {
    super(
      `the run ${runId} gets no attestation, because the ledger is not as it was signed`,
      "`cbc ledger verify` names the place.",
    );
  }
}

/** What a statement draws on. */
const ATTESTED: readonly string[] = [
  "run_started",
  "verdict_reached",
  "change_separated",
  "decision_made",
  "approval_granted",
];

/**
 * The same, from the moment of the verdict on: a delivery may call it. Null before that, and where it would vouch for
 * a key that nobody has said to trust. It rejects with an `UnsignedRecordError` sooner than sign what someone else put
 * in the ledger.
 */
export async function attestationOf(
  session: Pick<Session, "store" | "redact" | "config">,
  { taskId, runId }: Pick<RunState, "taskId" | "runId">,
): Promise<DsseEnvelope | null> {
  const { store, redact, config } = session;
  const key = await store.signer.key();
  const events = await store.eventsOf(taskId);
  const signers = await trustedSignersOf(session, events);
  if (!key || !signers) throw new UnsignedRecordError(runId);
  const isAnothers = ({ run_id, type }: LedgerEvent, index: number): boolean =>
    run_id === runId && ATTESTED.includes(type) && signers[index] !== key.id;
  if (config.trusted_keys === undefined && events.some(isAnothers)) return null;

  const verifier = { name: "cbc", version: VERSION, public_key: key.pem };
  const statement = statementOf(historyUpTo(events, runId), verifier, redact);
  return statement && signEnvelope(STATEMENT_PAYLOAD, canonicalJson(statement), key);
}
