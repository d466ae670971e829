// Checks a ledger that several machines write. Each signs its own events, and remembers the places that it has seen.

import { groupBy } from "../collections.js";
import { type ChainBreak, type Digest, firstBreak } from "./chain.js";
import { type Chain, type ChainAudit, headMismatch } from "./chain-audit.js";
import { endsAt, isSignedBy, type KeyReader, type LedgerPosition, START, signerOf } from "./checkpoint.js";
import { type LedgerEvent, Provenance } from "./events.js";
import { originalOf } from "./mirror.js";

/** By its id, the last event that each key may have signed. */
export type Trust = ReadonlyMap<string, number>;

export interface TeamChecks {
  digest: Digest;
  readKey: KeyReader;
  /** Null lets any key sign. */
  trusted: Trust | null;
  inspect(event: LedgerEvent): Promise<string | null>;
}

export interface TeamAudit extends ChainAudit {
  /** How many events each key has signed, by its id. */
  signers: Map<string, number>;
  /** The last event's key and time. */
  latest: { key_id: string; at: string } | null;
}

export async function auditTeamChain(
  chain: Chain,
  seen: readonly LedgerPosition[],
  checks: TeamChecks,
): Promise<TeamAudit> {
  const signers = new Map<string, number>();
  const remembered = groupBy(seen, ({ seq }) => seq);
  let last = START;
  let latest: TeamAudit["latest"] = null;
  let confirmed = 0;
  const ending = (broken: ChainBreak | null): TeamAudit => ({ last, broken, signers, latest });

  for await (const { event, checkpoint } of chain.read()) {
    const broken = headMismatch(event, last, checks.digest);
    if (broken) return ending(broken);
    const { seq, hash } = event;
    if (remembered.get(seq)?.some((place) => place.hash !== hash))
      return ending({
        seq: confirmed + 1,
        problem: `the events from here to ${seq} are not those that this machine saw`,
      });
    if (remembered.delete(seq)) confirmed = seq;

    const signer = signerOf(event, checkpoint, checks.readKey);
    if (!signer) return ending({ seq, problem: "it is not the event that was signed" });
    const problem =
      distrustOf(signer.id, seq, checks.trusted) ?? faultOfCopy(event, checks) ?? (await checks.inspect(event));
    if (problem) return ending({ seq, problem });
    signers.set(signer.id, (signers.get(signer.id) ?? 0) + 1);
    last = { seq, hash };
    latest = { key_id: signer.id, at: event.at };
  }

  const furthest = [...remembered.keys()].reduce((a, b) => Math.max(a, b), 0);
  const cut = `it is missing: this machine saw ${furthest} events, and ${last.seq} are left`;
  return ending(furthest > 0 ? { seq: last.seq + 1, problem: cut } : faultOfHead(chain, last, checks));
}

export const UNTRUSTED = "which is not a trusted one";

export function distrustOf(keyId: string, seq: number, trusted: Trust | null): string | null {
  const last = trusted?.get(keyId);
  if (!trusted || seq <= (last ?? 0)) return null;
  return `it was signed by the key ${keyId}, ${last === undefined ? UNTRUSTED : `which was retired after event ${last}`}`;
}

/** An event from before its first ledger had a key has only its hash to show. */
function faultOfCopy(event: LedgerEvent, { digest, readKey }: TeamChecks): string | null {
  if (event.provenance === undefined) return null;
  const { data: provenance } = Provenance.safeParse(event.provenance);
  if (!provenance || firstBreak([originalOf(event, provenance)], "ledger", digest, provenance.prev_hash))
    return "it is not the event that it claims to be a copy of";
  const isSigned = provenance.checkpoint === null || signerOf(provenance, provenance.checkpoint, readKey) !== null;
  return isSigned ? null : "the ledger that it was copied from did not sign it";
}

/** An export has a head, by which the machine that made it says where it ends. */
function faultOfHead({ head, key, expectsHead }: Chain, last: LedgerPosition, checks: TeamChecks): ChainBreak | null {
  if (!expectsHead) return null;
  if (!head || !key || !isSignedBy(head, key))
    return { seq: 1, problem: "it has no signed head: it was changed, or was made of a ledger that is broken" };
  const problem = distrustOf(key.id, Number.POSITIVE_INFINITY, checks.trusted);
  if (problem) return { seq: 1, problem };
  const seq = Math.min(last.seq, head.last.seq) + 1;
  return endsAt(head, last)
    ? null
    : { seq, problem: `${head.last.seq} events were exported, and not these ${last.seq}` };
}
