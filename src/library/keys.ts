import { readText } from "../config/text-file.js";
import { UsageError } from "../core/errors.js";
import type { LedgerEvent } from "../core/events.js";
import type { PublicKey } from "../core/ports/notary.js";
import { publicKeyFrom } from "../system/keys.js";
import { type Options, type Session, withSession } from "./session.js";
import { signersOf } from "./stored-chain.js";

export interface KeyOptions {
  /** The file of the public keys that alone may have signed, as `cbc ledger key` prints each. */
  key?: string;
}

export interface LedgerKey {
  key_id: string;
  /** In PEM. */
  public_key: string;
}

const PEM = /-----BEGIN [^]*?-----END [^-]*-----/g;

/** A team's file has one key after another. */
export function keysInFile(file: string): [PublicKey, ...PublicKey[]] {
  const [first, ...others] = (readText(file, "public key").match(PEM) ?? []).map(publicKeyFrom);
  if (first && others.every((key) => key !== null)) return [first, ...others];
  throw new UsageError(`${file} is not an Ed25519 public key in PEM`, "Have the signer run `cbc ledger key > FILE`.");
}

/** Of the keys in the file, the one that the signer claims to have, or else the first. */
export function pinnedKey({ key: file }: KeyOptions, claimed?: PublicKey | null): PublicKey | null {
  if (file === undefined) return null;
  const keys = keysInFile(file);
  return keys.find(({ id }) => id === claimed?.id) ?? keys[0];
}

/** The ids of this machine's key and of those in `trusted_keys`. Null without that setting. */
export async function trustedKeys({ config, store }: Pick<Session, "config" | "store">): Promise<Set<string> | null> {
  if (config.trusted_keys === undefined) return null;
  const keys = [...keysInFile(config.trusted_keys), await store.notary.key()];
  return new Set(keys.flatMap((key) => key?.id ?? []));
}

/** The id of the key that signed each of a task's events. Null unless all are as signed, and by none that is distrusted. */
export async function trustedSignersOf(
  session: Pick<Session, "config" | "store">,
  events: readonly LedgerEvent[],
): Promise<string[] | null> {
  const [signers, trusted] = [await signersOf(session.store, events), await trustedKeys(session)];
  return signers?.every((id) => trusted?.has(id) ?? true) ? signers : null;
}

/** The public half of the store's key. */
export function ledgerKey(options: Options = {}): Promise<LedgerKey> {
  return withSession(options, async ({ store, home }) => {
    const key = await store.notary.key();
    if (key) return { key_id: key.id, public_key: key.pem };
    throw new UsageError(
      `the signing key of the store ${home} is gone`,
      "Restore its `signing` folder from a backup, or run `cbc ledger rekey`.",
    );
  });
}

/** Accepts the ledger as it stands, under a new key. Whoever has pinned the old one will see that. */
export async function rekeyLedger(options: Options = {}): Promise<LedgerKey> {
  await withSession(options, ({ store }) => store.notary.rekey());
  return ledgerKey(options);
}
