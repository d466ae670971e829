import { UsageError } from "../../core/errors.js";
import type { Database } from "./database.js";

/** The format of the first release. A change to the schema needs a higher number, and a migration from this one. */
const VERSION = 3;

const SCHEMA = `
  CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    task_id TEXT NOT NULL,
    run_id TEXT NOT NULL,
    hash TEXT NOT NULL,
    body TEXT NOT NULL -- the canonical JSON that was hashed
  ) STRICT;
  CREATE INDEX events_by_task ON events (task_id, seq);

  -- A projection of the events, written in the same transaction.
  CREATE TABLE runs (
    seq INTEGER PRIMARY KEY,
    latest INTEGER NOT NULL, -- whether it is its task's last run
    run_id TEXT AS (row ->> 'run_id') STORED,
    task_id TEXT AS (row ->> 'task_id') STORED,
    state TEXT AS (row ->> 'state') STORED,
    verdict TEXT AS (row ->> 'verdict') STORED,
    cause TEXT AS (row ->> 'cause') STORED,
    repository TEXT AS (row ->> 'repository') STORED,
    row TEXT NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX runs_by_id ON runs (run_id);
  CREATE INDEX runs_by_task ON runs (task_id);
  CREATE INDEX runs_by_state ON runs (state);
  CREATE INDEX runs_by_verdict ON runs (verdict);
  CREATE INDEX runs_by_cause ON runs (cause);

  CREATE TABLE task_counts (state TEXT PRIMARY KEY, tasks INTEGER NOT NULL) STRICT;
  CREATE TRIGGER count_new_run AFTER INSERT ON runs BEGIN
    INSERT INTO task_counts VALUES (new.state, new.latest) ON CONFLICT DO UPDATE SET tasks = tasks + new.latest;
  END;
  CREATE TRIGGER count_changed_run AFTER UPDATE ON runs BEGIN
    UPDATE task_counts SET tasks = tasks - old.latest WHERE state = old.state;
    INSERT INTO task_counts VALUES (new.state, new.latest) ON CONFLICT DO UPDATE SET tasks = tasks + new.latest;
  END;

  CREATE TABLE tallies (day TEXT, figure TEXT, amount REAL NOT NULL, PRIMARY KEY (day, figure)) STRICT;
  CREATE TABLE leases (
    task_id TEXT PRIMARY KEY,
    token TEXT NOT NULL,
    holder TEXT NOT NULL,
    expires_at TEXT NOT NULL
  ) STRICT;

  -- It has a row once the ledger has a key, so that the loss of the key's folder shows.
  CREATE TABLE signing (since TEXT NOT NULL) STRICT;`;

/** Creates the tables in an empty database, and refuses one of another format. */
export function migrate(database: Database, file: string): void {
  const version = (): number => database.all<{ user_version: number }>("PRAGMA user_version")[0]?.user_version ?? 0;
  const found = version();
  if (found !== 0 && found !== VERSION) {
    const [writer, remedy] = found > VERSION ? ["a newer", "Upgrade cbc"] : ["an unreleased", "Move it away"];
    throw new UsageError(
      `${file} was written by ${writer} version of cbc`,
      `${remedy}, or set CBC_HOME to another folder.`,
    );
  }
  // With the driver's default, a power cut can lose the last commits.
  database.script("PRAGMA synchronous = FULL");
  if (found === VERSION) return;
  useWriteAheadLog(database);
  database.transaction(() => {
    // Another process may have been first.
    if (version() === 0) database.script(`${SCHEMA} PRAGMA user_version = ${VERSION}`);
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
