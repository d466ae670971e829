// The tables that follow from the events. They are written in the events' own transaction, and can be made again.
import type { LedgerEvent, TaskState } from "../../core/ledger/events.js";
import { changesRows, type RunRow } from "../../core/ledger/run-row.js";
import type { Store } from "../../core/ports/store.js";
import { apply } from "../../core/run/fold.js";
import { conditionsOf, projectionOf, talliesOf } from "../projections.js";
import { type RunSource, siftedRuns } from "../sifting.js";
import type { Database, Value } from "./database.js";
import { selectEvents } from "./events.js";

/** Brings the tables up to date with events that one task has just had. */
export function updateProjections(database: Database, taskId: string, news: readonly LedgerEvent[]): void {
  if (!news.some(changesRows)) return;
  const latest = selectEvents(database, "WHERE task_id = ? ORDER BY seq", taskId).reduce(apply, null);
  const { rows, increments } = projectionOf(latest, selectRows(database, "WHERE task_id = ?", taskId), news);
  for (const increment of increments)
    database.run(
      "INSERT INTO tallies VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET amount = amount + ?3",
      ...increment,
    );
  for (const row of rows)
    database.run(
      `INSERT INTO runs (seq, latest, row) VALUES (?1, ?2, ?3) ON CONFLICT (seq) DO UPDATE SET latest = ?2, row = ?3`,
      row.seq,
      Number(row === rows.at(-1)),
      JSON.stringify(row),
    );
}

export function rebuildProjections(database: Database): void {
  database.script("DELETE FROM runs; DELETE FROM task_counts; DELETE FROM tallies");
  for (const { task_id } of database.all<{ task_id: string }>("SELECT DISTINCT task_id FROM events"))
    updateProjections(database, task_id, selectEvents(database, "WHERE task_id = ? ORDER BY seq", task_id));
}

function selectRows(database: Database, where: string, ...values: Value[]): RunRow[] {
  return database
    .all<{ row: string }>(`SELECT row FROM runs ${where}`, ...values)
    .map(({ row }) => JSON.parse(row) as RunRow);
}

function runSource(database: Database): RunSource {
  return {
    // A query for each state reads its index in order, where one for all would sort every match.
    rows: async (filter) =>
      (filter.states ?? [undefined])
        .flatMap((state) => {
          const conditions = conditionsOf(filter, state, "row ->> 'updated_at'");
          const where = conditions.map(([test]) => test).join(" AND ");
          const values = conditions.map(([, value]) => value);
          return selectRows(database, `WHERE ${where} ORDER BY seq DESC LIMIT ?`, ...values, filter.limit);
        })
        .sort((a, b) => b.seq - a.seq)
        .slice(0, filter.limit),
    eventsAt: async (seqs) =>
      selectEvents(database, "WHERE seq IN (SELECT value FROM json_each(?))", JSON.stringify(seqs)),
    eventsOf: async (taskId) => selectEvents(database, "WHERE task_id = ? ORDER BY seq", taskId),
  };
}

export function projectionQueries(database: Database): Pick<Store, "findRuns" | "listRuns" | "countTasks" | "tallies"> {
  return {
    findRuns: async (prefix, limit) =>
      selectRows(
        database,
        `WHERE run_id BETWEEN ?1 AND ?1 || char(1114111) OR task_id BETWEEN ?1 AND ?1 || char(1114111)
         ORDER BY ?1 IN (run_id, task_id) DESC, seq DESC LIMIT ?2`,
        prefix,
        limit,
      ),

    listRuns: (filter) => siftedRuns(runSource(database), filter),

    countTasks: async () =>
      Object.fromEntries(
        database
          .all<{ state: TaskState; tasks: number }>("SELECT state, tasks FROM task_counts WHERE tasks > 0")
          .map(({ state, tasks }) => [state, tasks]),
      ),

    tallies: async (fromDay) =>
      talliesOf(
        database.all(
          "SELECT day, figure, round(amount, 9) AS amount FROM tallies WHERE day >= ? ORDER BY day",
          fromDay,
        ),
      ),
  };
}
