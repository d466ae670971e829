// Dead Simple Signing Envelope, version 1.
import { z } from "zod";
import type { PublicKey, SigningKey } from "../../core/ports/signer.js";

export const DsseEnvelope = z.object({
  payloadType: z.string(),
  payload: z.string(),
  signatures: z.array(z.object({ keyid: z.string().optional(), sig: z.string() })),
});
export type DsseEnvelope = z.infer<typeof DsseEnvelope>;

/** The pre-authentication encoding, which is what is signed. */
function encoded(type: string, payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${payload.length} `), payload]);
}

export function signEnvelope(payloadType: string, text: string, key: SigningKey): DsseEnvelope {
  const payload = Buffer.from(text);
  const signatures = [{ keyid: key.id, sig: key.sign(encoded(payloadType, payload)) }];
  return { payloadType, payload: payload.toString("base64"), signatures };
}

export function payloadOf({ payload }: DsseEnvelope): Buffer {
  return Buffer.from(payload, "base64");
}

export function isEnvelopeSignedBy(envelope: DsseEnvelope, key: PublicKey): boolean {
  const message = encoded(envelope.payloadType, payloadOf(envelope));
  return envelope.signatures.some(({ sig }) => key.signed(message, sig));
}
