// The only file that names the SQLite driver. It has the API of `node:sqlite`, which Node 20 lacks.
import { DatabaseSync } from "@photostructure/sqlite";

type Value = string | number | null;

export interface Database {
  script(sql: string): void;
  run(sql: string, ...values: Value[]): void;
  all<Row>(sql: string, ...values: Value[]): Row[];
  /** Takes the write lock first, so that what `work` reads is still true when it writes. */
  transaction<T>(work: () => T): T;
  close(): void;
}

const BUSY_TIMEOUT_MS = 15_000;

export function openDatabase(file: string): Database {
  const connection = new DatabaseSync(file);
  connection.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  return {
    script: (sql) => connection.exec(sql),
    run: (sql, ...values) => void connection.prepare(sql).run(...values),
    all: <Row>(sql: string, ...values: Value[]) => connection.prepare(sql).all(...values) as Row[],
    transaction(work) {
      connection.exec("BEGIN IMMEDIATE");
      try {
        const result = work();
        connection.exec("COMMIT");
        return result;
      } catch (error) {
        if (connection.isTransaction) connection.exec("ROLLBACK");
        throw error;
      }
    },
    close: () => connection.close(),
  };
}
