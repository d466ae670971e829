// A file of public keys, one after another as `cbc ledger key` prints them.
import { readText } from "../../config/text-file.js";
import { UsageError } from "../../core/errors.js";
import type { PublicKey } from "../../core/ports/signer.js";
import { publicKeyFrom } from "../../system/crypto/keys.js";

export interface ListedKey {
  key: PublicKey;
  /** The last event that it may have signed. Infinite unless it is retired. */
  lastSeq: number;
}

const PEM = /(-----BEGIN [^]*?-----END [^-]*-----)/;
const RETIRED = /^retired after event (\d+)$/i;

export function readKeyFile(file: string): ListedKey[] {
  // The keys are at the odd places, each after what is said of it.
  const parts = readText(file, "public key").split(PEM);
  const notAKey = new UsageError(
    `${file} is not an Ed25519 public key in PEM`,
    "Have the signer run `cbc ledger key > FILE`.",
  );
  if (parts.length === 1) throw notAKey;
  const keys: ListedKey[] = [];
  for (let at = 0; at < parts.length; at += 2) {
    const pem = parts[at + 1];
    const lastSeq = lastSeqIn(parts[at] ?? "", file, pem !== undefined);
    if (pem === undefined) break;
    const key = publicKeyFrom(pem);
    if (!key) throw notAKey;
    keys.push({ key, lastSeq });
  }
  return keys;
}

/** A retirement that was mistyped, and passed over, would leave its key trusted. */
function lastSeqIn(text: string, file: string, isAboveKey: boolean): number {
  const lines = text.split("\n").map((line) => line.trim());
  const seqs = lines
    .filter((line) => line !== "" && !line.startsWith("#"))
    .map((line) => {
      const seq = isAboveKey ? RETIRED.exec(line)?.[1] : undefined;
      if (seq !== undefined) return Number(seq);
      throw new UsageError(
        `${file}: "${line}" is not understood`,
        'Above a key, write "retired after event N", or a comment that starts with #.',
      );
    });
  return Math.min(...seqs);
}
