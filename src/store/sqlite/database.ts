// The only file that names the SQLite driver. It has the API of `node:sqlite`, which Node 20 lacks.
import { DatabaseSync } from "@photostructure/sqlite";
import { DamagedStoreError, FREE_ROOM, messageOf, StoreError } from "../../core/errors.js";
import { memoised } from "../../core/memoised.js";

export type Value = string | number | null;

/** A fault of the disk or the file is thrown as a `StoreError`. */
export interface Database {
  script(sql: string): void;
  run(sql: string, ...values: Value[]): void;
  all<Row>(sql: string, ...values: Value[]): Row[];
  /** Takes the write lock first, so that what `work` reads is still true when it writes. */
  transaction<T>(work: () => T): T;
  close(): void;
}

const BUSY_TIMEOUT_MS = 15_000;

const FULL = ["cannot be written", FREE_ROOM];
const DAMAGED = [
  "is damaged",
  "cbc has left it as it is. Restore it from a backup, or set CBC_HOME to another folder.",
];
const UNOPENABLE = [
  "cannot be opened",
  "Check that the folder is writable and the disk has room, or set CBC_HOME to another folder.",
];
/** Matched by SQLite's message, since the driver gives no code for some calls. */
const FAULTS: readonly [RegExp, string[]][] = [
  [
    /database is locked/,
    ["is locked by another program", "Close that program, and try again. Nothing recorded so far is lost."],
  ],
  [/disk is full|disk I\/O error/, FULL],
  [/is not a database|is malformed|malformed database schema|no such (table|column)/, DAMAGED],
  [/readonly database|unable to open database/, UNOPENABLE],
];

/** The driver would cut a text at its first NUL, and so match what was not asked for. */
const withoutNul = (value: Value): Value => (typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : value);

export function openDatabase(file: string, busyTimeoutMs = BUSY_TIMEOUT_MS): Database {
  function guarded<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      const fault = FAULTS.find(([words]) => words.test(messageOf(error)))?.[1];
      const [what, hint] = fault ?? [];
      if (!hint) throw error;
      throw new (fault === DAMAGED ? DamagedStoreError : StoreError)(
        `the ledger ${file} ${what}: ${messageOf(error)}`,
        hint,
        { cause: error },
      );
    }
  }

  const connection = guarded(() => new DatabaseSync(file));
  const prepared = memoised((sql: string) => connection.prepare(sql));
  const script = (sql: string): void => guarded(() => connection.exec(sql));
  script(`PRAGMA busy_timeout = ${busyTimeoutMs}`);
  return {
    script,
    run: (sql, ...values) => void guarded(() => prepared(sql).run(...values)),
    all: <Row>(sql: string, ...values: Value[]) => guarded(() => prepared(sql).all(...values.map(withoutNul)) as Row[]),
    transaction(work) {
      script("BEGIN IMMEDIATE");
      try {
        const result = work();
        script("COMMIT");
        return result;
      } catch (error) {
        if (connection.isTransaction) script("ROLLBACK");
        throw error;
      }
    },
    close: () => connection.close(),
  };
}
