import type { HeadStatus, LedgerPosition } from "../ledger/checkpoint.js";

/** The half of a key pair that anyone may have. */
export interface PublicKey {
  /** The SHA-256 of its DER form. */
  id: string;
  pem: string;
  /** Signatures are in base64. */
  signed(message: string | Uint8Array, signature: string): boolean;
}

export interface SigningKey extends PublicKey {
  sign(message: string | Uint8Array): string;
}

/** What a machine has of a ledger that others sign too. */
export interface TeamSigner {
  /** The places that this machine has written or verified. They are kept outside the database. */
  seen(): LedgerPosition[];
  remember(place: LedgerPosition): void;
  checkpointsAt(seqs: readonly number[]): Promise<(string | null)[]>;
}

/** Signs a ledger as it grows, with a key that is kept outside its database. */
export interface Signer {
  /** Only a team's store has it. */
  team?: TeamSigner;
  /** Where the events end and what was signed, as of one moment between appends. */
  standing(): Promise<HeadStatus>;
  /** The signatures of `count` events from `seq` on. An event that has none gets null. */
  checkpoints(seq: number, count: number): Promise<(string | null)[]>;
  /** Makes the key if the store is new. Null if the key is lost. */
  key(): Promise<SigningKey | null>;
  /** Puts the key and its signatures aside, and signs the ledger as it is with a new one. */
  rekey(): Promise<void>;
}
