// What the store's key signs of the ledger. docs/ledger.md gives the formats.
import { z } from "zod";
import type { PublicKey, SigningKey } from "../ports/signer.js";
import { canonicalJson } from "./chain.js";

/** An event, and through its hash all before it. The place of an empty ledger is `START`. */
export const LedgerPosition = z.strictObject({ seq: z.int().min(0), hash: z.string().nullable() });
export type LedgerPosition = z.infer<typeof LedgerPosition>;

export const START: LedgerPosition = { seq: 0, hash: null };

/** Says where the ledger ends. Only the latest is kept, so that nobody can cut the ledger back to an older one. */
export const Head = z.strictObject({
  last: LedgerPosition,
  /** Where it ends instead if the append that was under way has been committed. */
  next: LedgerPosition.nullable(),
  /** This many events were there before the key, and were signed as they were found. */
  adopted: z.int().min(0),
  at: z.iso.datetime(),
  signature: z.string(),
});
export type Head = z.infer<typeof Head>;

export interface HeadStatus {
  last: LedgerPosition;
  /** Null if it is gone or cannot be read. */
  head: Head | null;
  key: PublicKey | null;
  /** False for a new, empty store, and for a team's, which keeps no head. */
  expectsHead: boolean;
}

// Each kind of message has its own first word, so that no signature can pass for one of another kind.
const headMessage = (head: Omit<Head, "signature">): string =>
  `cbc-head-v1 ${canonicalJson({ ...head, signature: undefined })}`;

export const checkpointMessage = ({ seq, hash }: LedgerPosition): string => `cbc-checkpoint-v1 ${seq} ${hash}`;

/** In a team's store a checkpoint names its key: `KEY:SIGNATURE`, where KEY is the one line inside the PEM. */
export const checkpointOf = ({ pem }: PublicKey, signature: string): string => `${pem.split("\n")[1]}:${signature}`;

export const checkpointBy = (key: SigningKey, place: LedgerPosition): string =>
  checkpointOf(key, key.sign(checkpointMessage(place)));

export type KeyReader = (pem: string) => PublicKey | null;

/** The key that such a checkpoint names, if it signed this place. */
export function signerOf(place: LedgerPosition, checkpoint: string | null, readKey: KeyReader): PublicKey | null {
  const [line, signature = ""] = checkpoint?.split(":") ?? [];
  const key = readKey(`-----BEGIN PUBLIC KEY-----\n${line}\n-----END PUBLIC KEY-----\n`);
  return key?.signed(checkpointMessage(place), signature) ? key : null;
}

export function signHead(head: Omit<Head, "signature">, key: SigningKey): Head {
  return { ...head, signature: key.sign(headMessage(head)) };
}

export function isSignedBy(head: Head, key: PublicKey): boolean {
  return key.signed(headMessage(head), head.signature);
}

export function endsAt({ last, next }: Head, { seq, hash }: LedgerPosition): boolean {
  return [last, next].some((place) => place?.seq === seq && place.hash === hash);
}
