import { setImmediate } from "node:timers/promises";
import { jsonIn } from "../../core/json.js";
import type { ChainBreak } from "../../core/ledger/chain.js";
import type { RunRow } from "../../core/ledger/run-row.js";
import { MISFILED, type Snapshot, wrongProjection } from "../audit.js";
import { type Database, openDatabase } from "./database.js";
import { selectEvents } from "./events.js";

const TASKS_AT_A_TIME = 200;

export async function auditDatabase(file: string): Promise<ChainBreak | null> {
  // A connection of its own reads one snapshot throughout, while others go on appending.
  const database = openDatabase(file);
  database.script("BEGIN");
  try {
    return wrongColumn(database) ?? wrongIndex(database) ?? (await wrongProjection(snapshotOf(database)));
  } finally {
    // The driver keeps a closed connection, and so its snapshot, until its statements are collected.
    database.script("ROLLBACK");
    database.close();
  }
}

function wrongColumn(database: Database): ChainBreak | null {
  const [row] = database.all<{ seq: number }>(
    `SELECT seq FROM events WHERE NOT json_valid(body)
       OR (seq, task_id, run_id) IS NOT (body ->> 'seq', body ->> 'task_id', body ->> 'run_id') ORDER BY seq LIMIT 1`,
  );
  return row ? { seq: row.seq, problem: MISFILED } : null;
}

function wrongIndex(database: Database): ChainBreak | null {
  const finding = database.all<{ integrity_check: string }>("PRAGMA integrity_check(1)")[0]?.integrity_check;
  return finding === "ok" ? null : { seq: 1, problem: `the database is damaged: ${finding}` };
}

function snapshotOf(database: Database): Snapshot {
  return {
    async *tasks() {
      for await (const id of taskIds(database))
        yield {
          events: selectEvents(database, "WHERE task_id = ? ORDER BY seq", id),
          stored: storedRows(database, id),
        };
    },
    recordsOf: (rows) => rows.map(withColumns),
    strayRun: async () =>
      database.all<{ seq: number }>(
        "SELECT seq FROM runs WHERE NOT EXISTS (SELECT 1 FROM events WHERE task_id = runs.task_id) ORDER BY seq LIMIT 1",
      )[0],
    totals: async () =>
      database.all(
        `SELECT figure || ' on ' || day AS name, amount FROM tallies UNION ALL SELECT state || ' tasks', tasks FROM task_counts`,
      ),
  };
}

async function* taskIds(database: Database): AsyncIterable<string> {
  yield ""; // The queue's own events.
  for (let after: string | undefined = ""; after !== undefined; await setImmediate()) {
    const page: string[] = database
      .all<{ task_id: string }>(
        "SELECT DISTINCT task_id FROM events WHERE task_id > ? ORDER BY task_id LIMIT ?",
        after,
        TASKS_AT_A_TIME,
      )
      .map(({ task_id }) => task_id);
    yield* page;
    after = page.at(-1);
  }
}

function storedRows(database: Database, taskId: string): object[] {
  return database
    .all<{ row: string }>(
      "SELECT seq, latest, run_id, state, verdict, cause, repository, row FROM runs WHERE task_id = ? ORDER BY seq",
      taskId,
    )
    .map((stored) => ({ ...stored, row: jsonIn(stored.row) }));
}

function withColumns(row: RunRow, index: number, all: readonly RunRow[]): object {
  const { seq, run_id, state, verdict, cause, repository } = row;
  return { seq, latest: Number(index === all.length - 1), run_id, state, verdict, cause, repository, row };
}
