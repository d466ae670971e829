import { type BlobReference, blobsNamedBy } from "../core/blob-references.js";
import type { ChainBreak } from "../core/chain.js";
import { auditChain, type Chain } from "../core/chain-audit.js";
import { DamagedStoreError, isStorageFault, UsageError } from "../core/errors.js";
import type { LedgerEvent } from "../core/events.js";
import type { Store } from "../core/ports/store.js";
import { plural } from "../core/text.js";
import { sha256 } from "../system/files.js";
import { type KeyOptions, pinnedKey } from "./keys.js";
import { chainInFile } from "./ledger-export.js";
import { type Options, withSession } from "./session.js";
import { chainInStore, eventsBetween } from "./stored-chain.js";

export interface LedgerOptions extends Options, KeyOptions {
  /** An export, to be checked in place of the store. */
  file?: string;
  /** The hash of an event that must be there, as a commit's `Cbc-Ledger-Head` or an attestation gives it. */
  contains?: string;
}

export interface LedgerReport {
  intact: boolean;
  /** How many were found in order. */
  events: number;
  first_break: ChainBreak | null;
  /** Null where nothing is signed. */
  signed: { key_id: string; pinned: boolean; at: string; hash: string | null } | null;
  /** What an intact ledger still leaves open. */
  not_shown: string[];
}

const SHA256 = /^[0-9a-f]{64}$/;

type Inspect = (event: LedgerEvent) => Promise<string | null>;

/** Checks every event, signature, blob and projection of the store, or the events and signatures of an export. */
export async function verifyLedger(options: LedgerOptions = {}): Promise<LedgerReport> {
  if (options.contains !== undefined && !SHA256.test(options.contains))
    throw new UsageError(`"${options.contains}" is not the hash of an event`, "Give all of its 64 hex digits.");
  if (options.file !== undefined) return reportOn(await chainInFile(options.file), options, async () => null);
  return withSession(options, ({ store }) => verifyStore(store, options)).catch((error: unknown) => {
    if (!(error instanceof DamagedStoreError)) throw error;
    return { intact: false, events: 0, first_break: { seq: 1, problem: error.message }, signed: null, not_shown: [] };
  });
}

export async function verifyStore(store: Store, options: LedgerOptions = {}): Promise<LedgerReport> {
  const report = await reportOn(await chainInStore(store), options, blobInspector(store));
  const broken = report.first_break ?? (await store.audit());
  return { ...report, intact: !broken, first_break: broken };
}

async function reportOn(found: Chain, options: LedgerOptions, inspect: Inspect): Promise<LedgerReport> {
  const pinned = pinnedKey(options);
  const chain = pinned ? { ...found, key: pinned, expectsHead: true } : found;
  let lacks = options.contains;
  const audit = await auditChain(chain, sha256, (event) => {
    options.signal?.throwIfAborted();
    if (event.hash === lacks) lacks = undefined;
    return inspect(event);
  });
  const { last } = audit;
  const absence = `no event has the hash ${lacks}: the ledger was put back to an older state, or is another one`;
  const broken = audit.broken ?? (lacks === undefined ? null : { seq: last.seq + 1, problem: absence });
  const { head, key } = chain;
  return {
    intact: !broken,
    events: last.seq,
    first_break: broken,
    signed: head && key && !broken ? { key_id: key.id, pinned: pinned !== null, at: head.at, hash: last.hash } : null,
    not_shown: broken ? [] : gapsIn(chain, options, last.seq),
  };
}

function gapsIn({ head }: Chain, { file, key }: LedgerOptions, events: number): string[] {
  if (!head)
    return events === 0 ? [] : ["That it was never cut or rewritten: this store is not signed until its next event."];
  const source = file === undefined ? "the store" : "the file";
  return [
    key === undefined &&
      `Who signed it. The key came from ${source} itself, and a forger could have put their own there. \`cbc ledger verify --key\` pins one.`,
    head.adopted > 0 && `What became of the first ${plural(head.adopted, "event")} before this key signed them.`,
    file !== undefined && `What happened after ${head.at}, and the prompts, diffs and logs that the events name.`,
  ].filter((gap) => gap !== false);
}

function blobInspector(store: Store): Inspect {
  let prunedThrough = 0;
  let searched = 0;

  /** It looks ahead only once a log is missing, and as far as the ledger goes by then: `gc` may be at work. */
  async function wasPruned(seq: number): Promise<boolean> {
    if (seq <= prunedThrough) return true;
    for await (const event of eventsBetween(store, Math.max(seq, searched), await store.head())) {
      if (event.type === "logs_pruned") prunedThrough = Math.max(prunedThrough, Math.min(event.through_seq, event.seq));
      searched = event.seq;
    }
    return seq <= prunedThrough;
  }

  return async (event) => {
    const blobs = wellFormedBlobsOf(event);
    if (!blobs) return "it is no event that cbc could have written";
    for (const { id, isLog } of blobs) {
      try {
        await store.getBlob(id);
      } catch (error) {
        if (isStorageFault(error)) throw error;
        if ((await store.blobSize(id)) !== null) return `its blob ${id} was changed`;
        if (!isLog || !(await wasPruned(event.seq))) return `its blob ${id} is missing`;
      }
    }
    return null;
  };
}

/** An event whose hash fits may still be forged, and hold anything. */
function wellFormedBlobsOf(event: LedgerEvent): BlobReference[] | null {
  try {
    const blobs = blobsNamedBy(event);
    return blobs.every(({ id }) => typeof id === "string" && SHA256.test(id)) ? blobs : null;
  } catch {
    return null;
  }
}
