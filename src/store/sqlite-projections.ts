// The tables that follow from the events. They are written in the events' own transaction, and can be made again.
import { groupBy } from "../core/collections.js";
import type { LedgerEvent, TaskState } from "../core/events.js";
import { apply } from "../core/fold.js";
import type { RunFilter, Store } from "../core/ports/store.js";
import {
  changesRows,
  EMPTY_TALLY,
  eventIncrements,
  type Increment,
  type RunRow,
  rowIncrements,
  rowOf,
} from "../core/run-row.js";
import { runsUpTo } from "../core/run-state.js";
import type { Database, Value } from "./database.js";
import { selectEvents } from "./sqlite-events.js";

/** Brings the tables up to date with events that one task has just had. */
export function project(database: Database, taskId: string, news: readonly LedgerEvent[]): void {
  if (!news.some(changesRows)) return;
  add(database, news.flatMap(eventIncrements));
  const latest = selectEvents(database, "WHERE task_id = ? ORDER BY seq", taskId).reduce(apply, null);
  for (const run of latest ? runsUpTo(latest) : []) {
    const row = rowOf(run);
    const [old] = selectRows(database, "WHERE seq = ?", row.seq);
    add(database, [...(old ? rowIncrements(old, -1) : []), ...rowIncrements(row)]);
    database.run(
      `INSERT INTO runs (seq, latest, row) VALUES (?1, ?2, ?3) ON CONFLICT (seq) DO UPDATE SET latest = ?2, row = ?3`,
      row.seq,
      Number(run === latest),
      JSON.stringify(row),
    );
  }
}

export function rebuildProjections(database: Database): void {
  database.script("DELETE FROM runs; DELETE FROM task_counts; DELETE FROM tallies");
  for (const { task_id } of database.all<{ task_id: string }>("SELECT DISTINCT task_id FROM events"))
    project(database, task_id, selectEvents(database, "WHERE task_id = ? ORDER BY seq", task_id));
}

function add(database: Database, increments: readonly Increment[]): void {
  for (const increment of increments)
    database.run(
      "INSERT INTO tallies VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET amount = amount + ?3",
      ...increment,
    );
}

function selectRows(database: Database, where: string, ...values: Value[]): RunRow[] {
  return database
    .all<{ row: string }>(`SELECT row FROM runs ${where}`, ...values)
    .map(({ row }) => JSON.parse(row) as RunRow);
}

function conditionsOf(
  { latest, verdict, cause, repository, text, before }: RunFilter,
  state?: TaskState,
): [string, Value][] {
  const all: [string, Value | undefined][] = [
    ["latest = ?", latest ? 1 : undefined],
    ["state = ?", state],
    ["verdict = ?", verdict],
    ["cause = ?", cause],
    ["repository = ?", repository],
    ["instr(lower(row ->> 'title' || ' ' || task_id || ' ' || run_id), lower(?)) > 0", text],
    ["seq < ?", before ?? Number.MAX_SAFE_INTEGER],
  ];
  return all.filter((condition): condition is [string, Value] => condition[1] !== undefined);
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

    // A query for each state reads its index in order, where one for all would sort every match.
    listRuns: async (filter) =>
      (filter.states ?? [undefined])
        .flatMap((state) => {
          const conditions = conditionsOf(filter, state);
          const where = conditions.map(([test]) => test).join(" AND ");
          const values = conditions.map(([, value]) => value);
          return selectRows(database, `WHERE ${where} ORDER BY seq DESC LIMIT ?`, ...values, filter.limit);
        })
        .sort((a, b) => b.seq - a.seq)
        .slice(0, filter.limit),

    countTasks: async () =>
      Object.fromEntries(
        database
          .all<{ state: TaskState; tasks: number }>("SELECT state, tasks FROM task_counts WHERE tasks > 0")
          .map(({ state, tasks }) => [state, tasks]),
      ),

    async tallies(fromDay) {
      const rows = database.all<{ day: string; figure: string; amount: number }>(
        "SELECT day, figure, round(amount, 9) AS amount FROM tallies WHERE day >= ? ORDER BY day",
        fromDay,
      );
      return new Map(
        [...groupBy(rows, ({ day }) => day)].map(([day, figures]) => [
          day,
          { ...EMPTY_TALLY, ...Object.fromEntries(figures.map(({ figure, amount }) => [figure, amount])) },
        ]),
      );
    },
  };
}
