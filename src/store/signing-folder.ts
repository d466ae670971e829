// The key and the checkpoints on disk. Whoever writes here, or reads the head, holds the ledger's write lock.
import { closeSync, existsSync, fdatasyncSync, mkdtempSync, openSync, readSync, renameSync, writeSync } from "node:fs";
import { join } from "node:path";
import { FREE_ROOM, StoreError } from "../core/errors.js";
import { jsonIn } from "../core/json.js";
import {
  checkpointMessage,
  endsAt,
  Head,
  isSignedBy,
  type LedgerPosition,
  signHead,
} from "../core/ledger/checkpoint.js";
import { memoised } from "../core/memoised.js";
import type { SigningKey } from "../core/ports/signer.js";
import { newPrivatePem, signingKeyFrom } from "../system/crypto/keys.js";
import { isFile, readIfPresent, writeDurably } from "../system/files.js";

/** The head is replaced in place by one write within one sector, which a killed process makes whole or not at all. */
const HEAD_BYTES = 512;
/** A signature in base64, and a line feed. Each event's has a fixed offset, so a retried append writes over it. */
const CHECKPOINT_BYTES = 89;

const headText = (head: Head): string => `${JSON.stringify(head).padEnd(HEAD_BYTES - 1)}\n`;
const offsetOf = (seq: number): number => HEAD_BYTES + (seq - 1) * CHECKPOINT_BYTES;
const keyFrom = memoised(signingKeyFrom);

export class SigningFolder {
  private readonly folder: string;
  private readonly file: string;
  /** What this process wrote last, which needs no checking when it is read back. */
  private written = "";

  constructor(home: string) {
    this.folder = join(home, "signing");
    this.file = join(this.folder, "checkpoints");
  }

  exists(): boolean {
    return existsSync(this.folder);
  }

  key(): SigningKey | null {
    return keyFrom(readIfPresent(join(this.folder, "key.pem")) ?? "");
  }

  head(): Head | null {
    return Head.safeParse(jsonIn(this.read(0, HEAD_BYTES))).data ?? null;
  }

  checkpoints(seq: number, count: number): (string | null)[] {
    const text = this.read(offsetOf(seq), count * CHECKPOINT_BYTES);
    return Array.from({ length: count }, (_, index) => {
      const signature = text.slice(index * CHECKPOINT_BYTES, (index + 1) * CHECKPOINT_BYTES - 1);
      return signature.endsWith("==") ? signature : null;
    });
  }

  /** The key never exists without a head, so a head that is missing was removed. */
  create(last: LedgerPosition): void {
    const pem = newPrivatePem();
    const head = { last, next: null, adopted: last.seq, at: new Date().toISOString() };
    const draft = mkdtempSync(`${this.folder}-draft-`);
    writeDurably(join(draft, "key.pem"), pem, 0o600);
    writeDurably(join(draft, "checkpoints"), headText(signHead(head, keyFrom(pem) as SigningKey)), 0o600);
    renameSync(draft, this.folder);
  }

  retire(): void {
    if (this.exists()) renameSync(this.folder, `${this.folder}-until-${new Date().toISOString().replaceAll(":", "")}`);
  }

  /**
   * Signs that the ledger ends at `last`, or else after the `coming` events. It signs nothing unless `last` is where
   * the present head has it end, so no later append can hide a ledger that was cut, rewritten or added to.
   */
  advance(last: LedgerPosition, coming: readonly LedgerPosition[]): void {
    const [key, head] = [this.key(), this.head()];
    if (!key || !head || !endsAt(head, last)) return;
    if (coming.length === 0 && head.next === null) return;
    if (headText(head) !== this.written && !isSignedBy(head, key)) return;

    const checkpoints = coming.map((place) => `${key.sign(checkpointMessage(place))}\n`).join("");
    const next = coming.at(-1) ?? null;
    const text = headText(signHead({ last, next, adopted: head.adopted, at: new Date().toISOString() }, key));
    const descriptor = openSync(this.file, "r+");
    try {
      const isWhole = (part: string, offset: number): boolean => writeSync(descriptor, part, offset) === part.length;
      if (!isWhole(checkpoints, offsetOf(last.seq + 1)) || !isWhole(text, 0))
        throw new StoreError(`${this.file} cannot be written`, FREE_ROOM);
      // Without this, a power cut could keep the events and lose their signatures. Losing the confirmation does no harm.
      if (coming.length > 0) fdatasyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    this.written = text;
  }

  private read(offset: number, bytes: number): string {
    if (!isFile(this.file)) return "";
    const buffer = Buffer.alloc(bytes);
    const descriptor = openSync(this.file, "r");
    try {
      return buffer.toString("latin1", 0, readSync(descriptor, buffer, 0, bytes, offset));
    } finally {
      closeSync(descriptor);
    }
  }
}
