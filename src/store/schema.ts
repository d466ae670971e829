import { UsageError } from "../core/errors.js";
import type { Database } from "./database.js";

/** The store's format version is the number of these that it has had. Add to the list; never edit an entry. */
const MIGRATIONS = [
  `CREATE TABLE events (
     seq INTEGER PRIMARY KEY,
     task_id TEXT NOT NULL,
     run_id TEXT NOT NULL,
     hash TEXT NOT NULL,
     body TEXT NOT NULL -- the canonical JSON that was hashed
   ) STRICT;
   CREATE INDEX events_by_task ON events (task_id, seq);
   CREATE INDEX events_by_run ON events (run_id, seq);

   -- A projection of the events, written in the same transaction.
   CREATE TABLE runs (
     seq INTEGER PRIMARY KEY,
     run_id TEXT NOT NULL UNIQUE,
     task_id TEXT NOT NULL,
     title TEXT NOT NULL,
     repository TEXT NOT NULL,
     state TEXT NOT NULL,
     started_at TEXT NOT NULL
   ) STRICT;
   CREATE INDEX runs_by_task ON runs (task_id);`,
];

export function migrate(database: Database, file: string): void {
  const version = (): number => database.all<{ user_version: number }>("PRAGMA user_version")[0]?.user_version ?? 0;
  if (version() > MIGRATIONS.length) {
    throw new UsageError(
      `${file} was written by a newer version of cbc`,
      "Upgrade cbc, or set CBC_HOME to another folder.",
    );
  }
  if (version() === MIGRATIONS.length) return;
  useWriteAheadLog(database);
  database.transaction(() => {
    for (const migration of MIGRATIONS.slice(version())) database.script(migration);
    database.script(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}

const SWITCH_TRIES = 100;
const SWITCH_PAUSE_MS = 20;

/** SQLite does not wait for a lock here, so of two processes that make the store together one must try again. */
function useWriteAheadLog(database: Database, triesLeft = SWITCH_TRIES): void {
  try {
    database.script("PRAGMA journal_mode = WAL");
  } catch (error) {
    if (triesLeft === 0) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, SWITCH_PAUSE_MS);
    useWriteAheadLog(database, triesLeft - 1);
  }
}
