import { UsageError } from "../../core/errors.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import { distrustOf, type Trust } from "../../core/ledger/team-audit.js";
import type { PublicKey } from "../../core/ports/signer.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { readKeyFile } from "./key-file.js";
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

/** Of the keys in the file that are not retired, the one that the signer claims to have, or else the first. */
export function pinnedKey({ key: file }: KeyOptions, claimed?: PublicKey | null): PublicKey | null {
  if (file === undefined) return null;
  const keys = readKeyFile(file).filter(({ lastSeq }) => lastSeq === Number.POSITIVE_INFINITY);
  const { key } = keys.find((own) => own.key.id === claimed?.id) ?? keys[0] ?? {};
  if (key) return key;
  throw new UsageError(`every key in ${file} is retired`, "Have the signer run `cbc ledger key >> FILE`.");
}

/** A key that is listed twice stays retired. */
export function trustIn(file: string): Trust {
  const keys = readKeyFile(file).sort((a, b) => (a.lastSeq < b.lastSeq ? 1 : -1));
  return new Map(keys.map(({ key, lastSeq }) => [key.id, lastSeq]));
}

/** This machine's key, unless it is retired, and those in `trusted_keys`. Null without that setting. */
export async function trustedKeys({ config, store }: Pick<Session, "config" | "store">): Promise<Trust | null> {
  if (config.trusted_keys === undefined) return null;
  const own = await store.signer.key();
  return new Map([...(own ? [[own.id, Number.POSITIVE_INFINITY] as const] : []), ...trustIn(config.trusted_keys)]);
}

/** The id of the key that signed each of a task's events. Null unless all are as signed, and by none that is distrusted. */
export async function trustedSignersOf(
  session: Pick<Session, "config" | "store">,
  events: readonly LedgerEvent[],
): Promise<string[] | null> {
  const [signers, trusted] = [await signersOf(session.store, events), await trustedKeys(session)];
  return signers?.every((id, at) => distrustOf(id, events[at]?.seq ?? Number.POSITIVE_INFINITY, trusted) === null)
    ? signers
    : null;
}

/** The public half of the store's key. */
export function ledgerKey(options: Options = {}): Promise<LedgerKey> {
  return withSession(options, async ({ store, home }) => {
    const key = await store.signer.key();
    if (key) return { key_id: key.id, public_key: key.pem };
    throw new UsageError(
      `the signing key of the store ${home} is gone`,
      "Restore its `signing` folder from a backup, or run `cbc ledger rekey`.",
    );
  });
}

/** Accepts the ledger as it stands, under a new key. Whoever has pinned the old one will see that. */
export async function rekeyLedger(options: Options = {}): Promise<LedgerKey> {
  await withSession(options, ({ store }) => store.signer.rekey());
  return ledgerKey(options);
}
