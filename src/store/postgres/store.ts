import { UsageError } from "../../core/errors.js";
import { type LedgerPosition, START, signHead } from "../../core/ledger/checkpoint.js";
import { addressOf } from "../../core/ledger/store-url.js";
import type { Signer } from "../../core/ports/signer.js";
import type { SharedStore } from "../../core/ports/store.js";
import type { Redactor } from "../../core/secrets/redact.js";
import { sha256 } from "../../system/files.js";
import { appends } from "./appends.js";
import { auditDatabase } from "./audit.js";
import { type Connection, connect, type Sql } from "./connection.js";
import { eventsOf, selectEvents } from "./events.js";
import { leaseQueries } from "./leases.js";
import { LocalSigner } from "./local-signer.js";
import { projectionQueries, rebuildProjections } from "./projections.js";
import { type Identity, LOCK_HEAD, migrate, requireCurrent } from "./schema.js";

const RETRY_FOR_MS = 30_000;
/** Shorter, since a server that has never answered may just be misspelt. */
const FIRST_RETRY_FOR_MS = 10_000;

/** The id of each store that this process has found up to date. */
const migrated = new Map<string, string>();

export async function openPostgresStore(
  url: string,
  home: string,
  redact: Redactor,
  retryForMs = RETRY_FOR_MS,
): Promise<SharedStore> {
  const address = addressOf(url);
  const id = migrated.get(url) ?? (await migrate(connect(url, Math.min(retryForMs, FIRST_RETRY_FOR_MS)), address));
  migrated.set(url, id);
  const connection = connect(url, retryForMs);
  const { sql } = connection;
  const localSigner = new LocalSigner(home, address);

  return {
    id,
    address,
    ...appends(connection, address, localSigner, redact),
    ...projectionQueries(sql),
    ...leaseQueries(sql),
    ...blobQueries(sql, address, redact),
    eventsOf: (taskId, after) => eventsOf(sql, taskId, after),
    eventsAfter: (seq, limit) =>
      selectEvents(sql, "WHERE seq > $1 ORDER BY seq LIMIT $2", Math.max(seq, Number.MIN_SAFE_INTEGER), limit),
    head: async () => (await lastPlace(sql)).seq,
    signer: signerOf(connection, address, localSigner),
    audit: () => auditDatabase(connection),
    close: async () => {}, // The pool is the process's.
  };
}

async function lastPlace(sql: Sql): Promise<LedgerPosition> {
  return (await sql<LedgerPosition>("SELECT seq, hash FROM cbc_events ORDER BY seq DESC LIMIT 1"))[0] ?? START;
}

function signerOf(connection: Connection, address: string, localSigner: LocalSigner): Signer {
  const { sql } = connection;
  async function checkpointsAt(seqs: readonly number[]): Promise<(string | null)[]> {
    const rows = await sql<{ seq: number; checkpoint: string }>(
      "SELECT seq, checkpoint FROM cbc_events WHERE seq = ANY ($1)",
      seqs,
    );
    const found = new Map(rows.map(({ seq, checkpoint }) => [seq, checkpoint]));
    return seqs.map((seq) => found.get(seq) ?? null);
  }

  return {
    team: { seen: () => localSigner.seen(), remember: (place) => localSigner.remember(place), checkpointsAt },
    key: () => localSigner.key(),

    // No one machine knows where the ledger ends, so this head only says where an export ends.
    async standing() {
      const [key, last] = [await localSigner.key(), await lastPlace(sql)];
      const head = key && signHead({ last, next: null, adopted: 0, at: new Date().toISOString() }, key);
      return { last, head, key, expectsHead: false };
    },

    checkpoints: (seq, count) => checkpointsAt(Array.from({ length: count }, (_, index) => seq + index)),

    async rekey() {
      await connection.transaction(LOCK_HEAD, async (locked, identity: Identity[]) => {
        requireCurrent(identity, address);
        await rebuildProjections(locked);
      });
      await localSigner.rekey();
    },
  };
}

function blobQueries(
  sql: Sql,
  address: string,
  redact: Redactor,
): Pick<SharedStore, "putBlob" | "getBlob" | "blobSize" | "removeBlob" | "lackedBlobs"> {
  return {
    async putBlob(text, options) {
      const content = options?.verbatim ? text : redact(text);
      const id = sha256(content);
      await sql("INSERT INTO cbc_blobs VALUES ($1, $2) ON CONFLICT DO NOTHING", id, Buffer.from(content));
      return id;
    },
    async getBlob(id) {
      const [blob] = await sql<{ content: Buffer }>("SELECT content FROM cbc_blobs WHERE id = $1", id);
      if (blob && sha256(blob.content) === id) return blob.content.toString();
      throw new UsageError(`the blob ${id} in ${address} is missing or was changed`, "Restore it from a backup.");
    },
    blobSize: async (id) =>
      (await sql<{ bytes: number }>("SELECT octet_length(content) AS bytes FROM cbc_blobs WHERE id = $1", id))[0]
        ?.bytes ?? null,
    async removeBlob(id) {
      await sql("DELETE FROM cbc_blobs WHERE id = $1", id);
    },
    lackedBlobs: async (ids) =>
      (
        await sql<{ id: string }>(
          "SELECT unnest($1::text[]) AS id EXCEPT SELECT id FROM cbc_blobs WHERE id = ANY ($1)",
          ids,
        )
      ).map(({ id }) => id),
  };
}
