import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { LeaseLostError, messageOf, RunExistsError, StoreError, UsageError } from "../../core/errors.js";
import type { Entry, LedgerEvent } from "../../core/ledger/events.js";
import type { Lease, RunKey, Store } from "../../core/ports/store.js";
import type { Redactor } from "../../core/secrets/redact.js";
import { draftsOf, freeTaskId } from "../chaining.js";
import { auditDatabase } from "./audit.js";
import { fileBlobs } from "./blobs.js";
import { type Database, openDatabase } from "./database.js";
import { headOf, insertEvents, lastHashOf, selectEvents } from "./events.js";
import { projectionQueries, updateProjections } from "./projections.js";
import { migrate } from "./schema.js";
import { sharedConnection, startSharing } from "./shared-connection.js";
import { sqliteSigner } from "./signer.js";

const fileIn = (home: string): string => join(home, "ledger.db");

export function openSqliteStore(home: string, redact: Redactor, busyTimeoutMs?: number): Store {
  const database = connect(home, busyTimeoutMs);
  const { signer, signing } = sqliteSigner(database, home);

  function insert(run: RunKey, facts: readonly Entry[]): LedgerEvent[] {
    const events = insertEvents(database, run.task_id, draftsOf(run.run_id, facts, redact));
    updateProjections(database, run.task_id, events);
    return events;
  }

  const tokenOf = (taskId: string): string | undefined =>
    database.all<Lease>("SELECT token FROM leases WHERE task_id = ?", taskId)[0]?.token;
  const grant = ({ task_id, token, holder, expires_at }: Lease): void =>
    database.run("INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?)", task_id, token, holder, expires_at);

  return {
    ...fileBlobs(join(home, "blobs"), redact),
    ...projectionQueries(database),

    begin: async (name, runId, facts, lease) =>
      signing(() => {
        if (database.all("SELECT 1 FROM runs WHERE run_id = ?", runId).length > 0) throw new RunExistsError(runId);
        const task_id = freeTaskId(name, (id) => lastHashOf(database, id) !== null);
        if (lease) grant({ ...lease, task_id });
        return insert({ task_id, run_id: runId }, facts);
      }),

    append: async (run, facts, token) =>
      signing(() => {
        if (token !== undefined && tokenOf(run.task_id) !== token) throw new LeaseLostError(run.task_id);
        return insert(run, facts);
      }),

    eventsOf: async (taskId, after = 0) =>
      selectEvents(database, "WHERE task_id = ? AND seq > ? ORDER BY seq", taskId, after),

    eventsAfter: async (seq, limit) => selectEvents(database, "WHERE seq > ? ORDER BY seq LIMIT ?", seq, limit),

    head: async () => headOf(database).seq,

    signer,

    audit: () => auditDatabase(fileIn(home)),

    claim: async (lease, replacing) =>
      database.transaction(() => {
        const isFree = tokenOf(lease.task_id) === replacing;
        if (isFree) grant(lease);
        return isFree;
      }),

    release: async ({ task_id, token }) =>
      database.run("DELETE FROM leases WHERE task_id = ? AND token = ?", task_id, token),

    leases: async () => database.all<Lease>("SELECT task_id, token, holder, expires_at FROM leases"),

    close: async () => database.close(),
  };
}

/** Until it is closed, every store of this folder in this process uses one connection. */
export function shareConnection(home: string): Pick<Database, "close"> {
  return startSharing(fileIn(home), connect(home, undefined));
}

function connect(home: string, busyTimeoutMs: number | undefined): Database {
  const file = fileIn(home);
  let database: Database | undefined;
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    database = sharedConnection(file) ?? openDatabase(file, busyTimeoutMs);
    migrate(database, file);
    return database;
  } catch (error) {
    database?.close();
    if (error instanceof UsageError) throw error;
    throw new StoreError(
      `the ledger ${file} cannot be opened: ${messageOf(error)}`,
      "Check that the folder is writable and the disk has room, or set CBC_HOME to another folder.",
      { cause: error },
    );
  }
}
