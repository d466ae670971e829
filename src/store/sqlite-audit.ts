// Checks that what the database keeps beside the events, and answers queries from, follows from the events.
import { setImmediate } from "node:timers/promises";
import { type ChainBreak, canonicalJson, firstBreak } from "../core/chain.js";
import type { LedgerEvent } from "../core/events.js";
import { apply } from "../core/fold.js";
import { jsonIn } from "../core/json.js";
import { changesRows, eventIncrements, type RunRow, rowIncrements, rowOf } from "../core/run-row.js";
import { type RunState, runsUpTo } from "../core/run-state.js";
import { sha256 } from "../system/files.js";
import { type Database, openDatabase } from "./database.js";
import { selectEvents } from "./sqlite-events.js";

const TASKS_AT_A_TIME = 200;
/** Sums of fractions depend a little on their order. */
const TOLERANCE = 1e-6;

export async function auditDatabase(file: string): Promise<ChainBreak | null> {
  // A connection of its own reads one snapshot throughout, while others go on appending.
  const database = openDatabase(file);
  database.script("BEGIN");
  try {
    return wrongColumn(database) ?? wrongIndex(database) ?? (await wrongProjection(database));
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
  return row ? { seq: row.seq, problem: "it is filed under another place, task or run than its own" } : null;
}

function wrongIndex(database: Database): ChainBreak | null {
  const finding = database.all<{ integrity_check: string }>("PRAGMA integrity_check(1)")[0]?.integrity_check;
  return finding === "ok" ? null : { seq: 1, problem: `the database is damaged: ${finding}` };
}

async function wrongProjection(database: Database): Promise<ChainBreak | null> {
  let first: ChainBreak | null = null;
  const totals = new Map<string, number>();
  const add = (name: string, amount: number): void => void totals.set(name, (totals.get(name) ?? 0) + amount);

  for await (const taskId of taskIds(database)) {
    const events = selectEvents(database, "WHERE task_id = ? ORDER BY seq", taskId);
    const stored = storedRows(database, taskId);
    const possible = possibleRows(events);
    const rows = possible.find((own) => canonicalJson(own.map(withColumns)) === canonicalJson(stored));
    const broken =
      firstBreak(events, "task", sha256) ?? (rows ? null : wrongRow(possible.at(-1) ?? [], stored, events));
    if (broken && (!first || broken.seq < first.seq)) first = broken;

    const increments = [...events.flatMap(eventIncrements), ...(rows ?? []).flatMap((row) => rowIncrements(row))];
    for (const [day, figure, amount] of increments) add(`${figure} on ${day}`, amount);
    const latest = rows?.at(-1);
    if (latest) add(`${latest.state} tasks`, 1);
  }
  if (first) return first;

  const [stray] = database.all<{ seq: number }>(
    "SELECT seq FROM runs WHERE NOT EXISTS (SELECT 1 FROM events WHERE task_id = runs.task_id) ORDER BY seq LIMIT 1",
  );
  if (stray) return { seq: stray.seq, problem: "the list of runs has one here that no event records" };

  const kept = database.all<{ name: string; amount: number }>(
    `SELECT figure || ' on ' || day AS name, amount FROM tallies UNION ALL SELECT state || ' tasks', tasks FROM task_counts`,
  );
  for (const { name, amount } of kept) add(name, -amount);
  const [name] = [...totals].find(([, difference]) => !(Math.abs(difference) < TOLERANCE)) ?? [];
  return name ? { seq: 1, problem: `the stored total of ${name} does not follow from the events` } : null;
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

/** A task's rows are not written again for the events of checks, so they may date from any of its last few. */
function possibleRows(events: readonly LedgerEvent[]): RunRow[][] {
  const from = events.findLastIndex(changesRows);
  const possible: RunRow[][] = [];
  let run: RunState | null = null;
  for (const [index, event] of events.entries()) {
    run = apply(run, event);
    if (run && index >= from) possible.push(runsUpTo(run).map(rowOf));
  }
  return run ? possible : [[]];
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

function wrongRow(rows: readonly RunRow[], stored: readonly object[], events: readonly LedgerEvent[]): ChainBreak {
  const row = rows.find((own, index) => canonicalJson(withColumns(own, index, rows)) !== canonicalJson(stored[index]));
  return {
    seq: row?.seq ?? events[0]?.seq ?? 1,
    problem: "the list of runs disagrees with the events of the run that starts here",
  };
}
