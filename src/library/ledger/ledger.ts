import { DamagedStoreError, isStorageFault, UsageError } from "../../core/errors.js";
import { type BlobReference, blobsNamedBy } from "../../core/ledger/blob-references.js";
import type { ChainBreak } from "../../core/ledger/chain.js";
import { auditChain, type Chain, type ChainAudit } from "../../core/ledger/chain-audit.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import { auditTeamChain, type Trust } from "../../core/ledger/team-audit.js";
import type { Store } from "../../core/ports/store.js";
import { plural } from "../../core/text.js";
import { cachedPublicKeyFrom } from "../../system/crypto/keys.js";
import { sha256 } from "../../system/files.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { chainInFile } from "./export.js";
import { type KeyOptions, pinnedKey, trustedKeys, trustIn } from "./keys.js";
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
  /** Only of a team's ledger: each key that has signed, and how many events. `signed` is then about the last. */
  signers?: { key_id: string; events: number }[];
  /** What an intact ledger still leaves open. */
  not_shown: string[];
}

const SHA256 = /^[0-9a-f]{64}$/;

type Inspect = (event: LedgerEvent) => Promise<string | null>;

/** Checks every event, signature, blob and projection of the store, or the events and signatures of an export. */
export async function verifyLedger(options: LedgerOptions = {}): Promise<LedgerReport> {
  if (options.contains !== undefined && !SHA256.test(options.contains))
    throw new UsageError(`"${options.contains}" is not the hash of an event`, "Give all of its 64 hex digits.");
  if (options.file !== undefined) return reportOn(await chainInFile(options.file), options, async () => null, null);
  return withSession(options, (session) => verifyStore(session, options)).catch((error: unknown) => {
    if (!(error instanceof DamagedStoreError)) throw error;
    return { intact: false, events: 0, first_break: { seq: 1, problem: error.message }, signed: null, not_shown: [] };
  });
}

export async function verifyStore(session: Session, options: LedgerOptions = {}): Promise<LedgerReport> {
  const { store } = session;
  const { team } = store.signer;
  const trusted = team ? await trustedKeys(session) : null;
  const report = await reportOn(await chainInStore(store), options, blobInspector(store), trusted);
  const broken = report.first_break ?? (await store.audit());
  if (!broken && report.signed) team?.remember({ seq: report.events, hash: report.signed.hash });
  return { ...report, intact: !broken, first_break: broken };
}

type Trusted = Trust | null;
type Findings = ChainAudit & Pick<LedgerReport, "signed" | "signers" | "not_shown">;

async function reportOn(
  chain: Chain,
  options: LedgerOptions,
  inspect: Inspect,
  trusted: Trusted,
): Promise<LedgerReport> {
  let lacks = options.contains;
  const look: Inspect = (event) => {
    options.signal?.throwIfAborted();
    if (event.hash === lacks || event.provenance?.hash === lacks) lacks = undefined;
    return inspect(event);
  };
  const audit = chain.seen ? await ofTeam(chain, options, look, trusted) : await ofOneKey(chain, options, look);
  const { last, signers } = audit;
  const absence = `no event has the hash ${lacks}: the ledger was put back to an older state, or is another one`;
  const broken = audit.broken ?? (lacks === undefined ? null : { seq: last.seq + 1, problem: absence });
  return {
    intact: !broken,
    events: last.seq,
    first_break: broken,
    signed: broken ? null : audit.signed,
    ...(signers && { signers }),
    not_shown: broken ? [] : audit.not_shown,
  };
}

async function ofOneKey(found: Chain, options: LedgerOptions, inspect: Inspect): Promise<Findings> {
  const pinned = pinnedKey(options, found.key);
  const chain = pinned ? { ...found, key: pinned, expectsHead: true } : found;
  const { last, broken } = await auditChain(chain, sha256, inspect);
  const { head, key } = chain;
  const signed = head && key && { key_id: key.id, pinned: pinned !== null, at: head.at, hash: last.hash };
  return { last, broken, signed, not_shown: gapsIn(chain, options) };
}

async function ofTeam(chain: Chain, options: LedgerOptions, inspect: Inspect, configured: Trusted): Promise<Findings> {
  const { seen = [], head } = chain;
  const trusted = options.key === undefined ? configured : trustIn(options.key);
  const audit = await auditTeamChain(chain, seen, { digest: sha256, readKey: cachedPublicKeyFrom, trusted, inspect });
  const { last, broken, latest } = audit;
  const known = seen.reduce((furthest, { seq }) => Math.max(furthest, seq), 0);
  const gaps = [
    !trusted &&
      "Whose keys these are. Whoever can write to the database can add events under a key of their own. `trusted_keys` in the config, or `cbc ledger verify --key`, names those that may.",
    options.file === undefined
      ? `That nothing was ${trusted ? "cut" : "cut or rewritten"} after event ${known}, the last that this machine had seen. The machines that wrote there would notice.`
      : gapOfExport(head),
  ];
  return {
    last,
    broken,
    signed: latest && { ...latest, pinned: trusted !== null, hash: last.hash },
    signers: [...audit.signers].map(([key_id, events]) => ({ key_id, events })),
    not_shown: gaps.filter((gap) => gap !== false),
  };
}

function gapOfExport(head: Chain["head"]): string {
  return `What happened after ${head?.at}, and the prompts, diffs and logs that the events name.`;
}

function gapsIn({ head }: Chain, { file, key }: LedgerOptions): string[] {
  if (!head) return [];
  const source = file === undefined ? "the store" : "the file";
  return [
    key === undefined &&
      `Who signed it. The key came from ${source} itself, and a forger could have put their own there. \`cbc ledger verify --key\` pins one.`,
    head.adopted > 0 && `What became of the first ${plural(head.adopted, "event")} before this key signed them.`,
    file !== undefined && gapOfExport(head),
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
        if (!isLog || !(event.provenance?.logs_pruned || (await wasPruned(event.seq))))
          return `its blob ${id} is missing`;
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
