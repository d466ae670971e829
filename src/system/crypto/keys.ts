import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign, verify } from "node:crypto";
import type { KeyReader } from "../../core/ledger/checkpoint.js";
import { memoised } from "../../core/memoised.js";
import type { PublicKey, SigningKey } from "../../core/ports/signer.js";
import { sha256 } from "../files.js";

export function newPrivatePem(): string {
  return generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

/** Null unless the text is an Ed25519 key. */
export function publicKeyFrom(pem: string): PublicKey | null {
  const key = parsed(() => createPublicKey(pem));
  return key && publicHalf(key);
}

/** The same, for the few keys that a ledger names again and again. */
export const cachedPublicKeyFrom: KeyReader = memoised(publicKeyFrom);

export function signingKeyFrom(pem: string): SigningKey | null {
  const key = parsed(() => createPrivateKey(pem));
  if (!key) return null;
  return {
    ...publicHalf(createPublicKey(key)),
    sign: (message) => sign(null, Buffer.from(message), key).toString("base64"),
  };
}

function parsed(parse: () => KeyObject): KeyObject | null {
  try {
    const key = parse();
    return key.asymmetricKeyType === "ed25519" ? key : null;
  } catch {
    return null;
  }
}

function publicHalf(key: KeyObject): PublicKey {
  return {
    id: sha256(key.export({ type: "spki", format: "der" })),
    pem: key.export({ type: "spki", format: "pem" }).toString(),
    signed: (message, signature) => verify(null, Buffer.from(message), key, Buffer.from(signature, "base64")),
  };
}
