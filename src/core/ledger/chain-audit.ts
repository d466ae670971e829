// Checks a whole ledger against its signed head, holding one event at a time.

import type { PublicKey } from "../ports/signer.js";
import { type ChainBreak, type Digest, firstBreak } from "./chain.js";
import {
  checkpointMessage,
  endsAt,
  type Head,
  type HeadStatus,
  isSignedBy,
  type LedgerPosition,
  START,
} from "./checkpoint.js";
import type { LedgerEvent } from "./events.js";

export interface SignedEvent {
  event: LedgerEvent;
  checkpoint: string | null;
}

/** A store or an export. */
export interface Chain extends Omit<HeadStatus, "last"> {
  /** Only where several machines sign: the places that this one has seen in it. */
  seen?: readonly LedgerPosition[];
  /** Starts from the beginning at each call. */
  read(): AsyncIterable<SignedEvent>;
}

export interface ChainAudit {
  /** The last event that was read and found in order. */
  last: LedgerPosition;
  broken: ChainBreak | null;
}

/** `inspect` sees each event that is in its place, and may find a fault of its own with it. */
export async function auditChain(
  chain: Chain,
  digest: Digest,
  inspect: (event: LedgerEvent) => Promise<string | null>,
): Promise<ChainAudit> {
  let last = START;
  for await (const { event } of chain.read()) {
    const broken = headMismatch(event, last, digest);
    // An edit whose hash was made again shows only at the event after it.
    if (broken) return { last, broken: (await firstForged(chain, last.seq)) ?? broken };
    const problem = await inspect(event);
    if (problem) return { last, broken: (await firstForged(chain, event.seq)) ?? { seq: event.seq, problem } };
    last = { seq: event.seq, hash: event.hash };
  }
  return { last, broken: await faultOfEnd(chain, last) };
}

/** What is wrong with `event` as the one that comes after `last`. */
export function headMismatch(event: LedgerEvent, last: LedgerPosition, digest: Digest): ChainBreak | null {
  const seq = last.seq + 1;
  if (!Number.isInteger(event.seq)) return { seq, problem: "it cannot be read" };
  if (event.seq !== seq) return { seq, problem: `it is missing, and event ${event.seq} stands in its place` };
  return firstBreak([event], "ledger", digest, last.hash);
}

async function faultOfEnd(chain: Chain, last: LedgerPosition): Promise<ChainBreak | null> {
  const { head, key, expectsHead } = chain;
  if (!expectsHead) return null;
  if (!head || !key) return { seq: 1, problem: "the signed head or its key is gone, so nothing vouches for any event" };
  if (!isSignedBy(head, key)) return { seq: 1, problem: `the head was not signed by the key ${key.id}` };
  if (endsAt(head, last)) return null;
  return (await firstForged(chain, Math.min(last.seq, head.last.seq))) ?? mismatch(head, last, await vouchedFor(chain));
}

function mismatch(head: Head, last: LedgerPosition, vouched: number): ChainBreak {
  const signed = head.last.seq;
  if (vouched >= signed && last.seq > signed)
    return { seq: Math.min(vouched + 1, last.seq), problem: "it was added without the key" };
  if (vouched === last.seq)
    return { seq: last.seq + 1, problem: `it is missing: ${signed} events were signed, and ${last.seq} are left` };
  return { seq: vouched + 1, problem: `the events from here to ${signed} are not all those that were signed` };
}

const holds = (key: PublicKey, { event, checkpoint }: SignedEvent): boolean =>
  checkpoint !== null && key.signed(checkpointMessage(event), checkpoint);

// A signature takes far longer to check than a hash, and the head's covers every event. The others only find the place.

async function firstForged({ read, key, head }: Chain, through: number): Promise<ChainBreak | null> {
  if (!key || !head || !isSignedBy(head, key)) return null;
  let vouched = 0;
  for await (const signed of read()) {
    const { seq } = signed.event;
    if (!(seq <= through)) break;
    if (holds(key, signed)) vouched = seq;
    else if (signed.checkpoint !== null) {
      const what = seq === vouched + 1 ? "it is not the event that was" : `the events from here to ${seq} are not as`;
      return { seq: vouched + 1, problem: `${what} signed` };
    }
    if (seq === through) break;
  }
  return null;
}

/** The last event that the key vouches for. */
async function vouchedFor({ read, key, head }: Chain): Promise<number> {
  let vouched = 0;
  for await (const signed of read())
    if ((head && endsAt(head, signed.event)) || (key && holds(key, signed))) vouched = signed.event.seq;
  return vouched;
}
