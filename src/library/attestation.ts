import { STATEMENT_PAYLOAD, statementOf } from "../core/attestation.js";
import { canonicalJson } from "../core/chain.js";
import { UsageError } from "../core/errors.js";
import type { RunState } from "../core/run-state.js";
import { type DsseEnvelope, envelop } from "../system/dsse.js";
import { VERSION } from "../system/installation.js";
import { findRun, historyUpTo } from "./history.js";
import { type Options, type Session, withSession } from "./session.js";
import { areSigned } from "./stored-chain.js";

/** The signed statement of a run's verdict. */
export function attestation(id: string, options: Options = {}): Promise<DsseEnvelope> {
  return withSession(options, async (session) => {
    const { task_id: taskId, run_id: runId } = await findRun(session, id);
    const envelope = await attestationOf(session, { taskId, runId });
    if (envelope) return envelope;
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

/**
 * The same, from the moment of the verdict on: a delivery may call it. Null before that.
 * It rejects with an `UnsignedRecordError` sooner than sign what someone else put in the ledger.
 */
export async function attestationOf(
  { store, redact }: Pick<Session, "store" | "redact">,
  { taskId, runId }: Pick<RunState, "taskId" | "runId">,
): Promise<DsseEnvelope | null> {
  const key = await store.notary.key();
  const events = await store.eventsOf(taskId);
  if (!key || !(await areSigned(store, events))) throw new UnsignedRecordError(runId);
  const verifier = { name: "cbc", version: VERSION, public_key: key.pem };
  const statement = statementOf(historyUpTo(events, runId), verifier, redact);
  return statement && envelop(STATEMENT_PAYLOAD, canonicalJson(statement), key);
}
