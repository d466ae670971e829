import { readText } from "../config/document.js";
import { UsageError } from "../core/errors.js";
import type { PublicKey } from "../core/ports/notary.js";
import { publicKeyFrom } from "../system/keys.js";
import { type Options, withSession } from "./session.js";

export interface KeyOptions {
  /** The file of the public key that must have signed, as `cbc ledger key` prints it. */
  key?: string;
}

export interface LedgerKey {
  key_id: string;
  /** In PEM. */
  public_key: string;
}

export function pinnedKey({ key: file }: KeyOptions): PublicKey | null {
  if (file === undefined) return null;
  const key = publicKeyFrom(readText(file, "public key"));
  if (key) return key;
  throw new UsageError(`${file} is not an Ed25519 public key in PEM`, "Have the signer run `cbc ledger key > FILE`.");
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
