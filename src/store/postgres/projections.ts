// The tables that follow from the events. They are written in the events' own transaction, and can be made again.
import type { LedgerEvent, TaskState } from "../../core/ledger/events.js";
import type { RunRow } from "../../core/ledger/run-row.js";
import type { Store } from "../../core/ports/store.js";
import { apply } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { toEvent } from "../chaining.js";
import { conditionsOf, projectionOf, talliesOf } from "../projections.js";
import { type RunSource, siftedRuns } from "../sifting.js";
import type { Sql } from "./connection.js";
import { eventsOf, pagesOfTasks, selectEvents } from "./events.js";
import { asJson, eventRecord, runRecords } from "./records.js";

/** What to write to each table, by its name. */
export type Writes = Record<string, object[]>;

/** What `news` change for a task whose last run is now `latest`, and whose stored rows are `old`. */
export function writesFor(latest: RunState | null, old: readonly RunRow[], news: readonly LedgerEvent[]): Writes {
  const { rows, increments } = projectionOf(latest, old, news);
  // Of its earlier runs only the last can have changed, and a subscriber need not hear of the others again.
  const changed = runRecords(rows).slice(Math.max(old.length - 1, 0));
  const counted = (all: readonly RunRow[], tasks: number): object[] =>
    all.slice(-1).map(({ state }) => ({ state, tasks }));
  return {
    cbc_run_events: news.map(eventRecord),
    cbc_runs: changed.map(({ run }) => run),
    cbc_remediations: changed.flatMap(({ remediation }) => remediation ?? []),
    former_remediations: old.filter(({ remediation }, index) => remediation && !rows[index]?.remediation),
    cbc_tallies: increments.map(([day, figure, amount]) => ({ day, figure, amount })),
    cbc_task_counts: [...counted(old, -1), ...counted(rows, 1)],
  };
}

const replacing = (columns: string): string =>
  `ON CONFLICT (seq) DO UPDATE SET (${columns}) = (${columns.replace(/\w+/g, "excluded.$&")})`;

/** For each kind of write, its statement, given the SQL that reads its records. */
const STATEMENTS: Record<string, (from: (table: string) => string) => string> = {
  cbc_events: (from) => `INSERT INTO cbc_events SELECT * FROM ${from("cbc_events")}`,
  cbc_run_events: (from) => `INSERT INTO cbc_run_events SELECT * FROM ${from("cbc_run_events")}`,
  cbc_runs: (from) =>
    `INSERT INTO cbc_runs SELECT * FROM ${from("cbc_runs")}
     ${replacing("latest, at_origin, title, repository, state, verdict, updated_at, summary")}`,
  cbc_remediations: (from) =>
    `INSERT INTO cbc_remediations SELECT * FROM ${from("cbc_remediations")}
     ${replacing("outcome, attempts, updated_at")}`,
  former_remediations: (from) =>
    `DELETE FROM cbc_remediations WHERE seq IN (SELECT seq FROM ${from("cbc_remediations")})`,
  cbc_tallies: (from) =>
    `INSERT INTO cbc_tallies SELECT day, figure, sum(amount) FROM ${from("cbc_tallies")}
     GROUP BY day, figure HAVING sum(amount) <> 0
     ON CONFLICT (day, figure) DO UPDATE SET amount = cbc_tallies.amount + excluded.amount`,
  cbc_task_counts: (from) =>
    `INSERT INTO cbc_task_counts SELECT state, sum(tasks) FROM ${from("cbc_task_counts")}
     GROUP BY state HAVING sum(tasks) <> 0
     ON CONFLICT (state) DO UPDATE SET tasks = cbc_task_counts.tasks + excluded.tasks`,
};

/** One statement for all tables, since every other writer waits meanwhile. */
export async function write(sql: Sql, ...all: Writes[]): Promise<void> {
  const parts = Object.entries(STATEMENTS)
    .map(([kind, statement]) => ({ statement, records: all.flatMap((writes) => writes[kind] ?? []) }))
    .filter(({ records }) => records.length > 0);
  if (parts.length === 0) return;
  const steps = parts.map(
    ({ statement }, index) =>
      `step${index} AS (${statement((table) => `json_populate_recordset(NULL::${table}, $${index + 1})`)})`,
  );
  await sql(`WITH ${steps.join(", ")} SELECT`, ...parts.map(({ records }) => asJson(records)));
}

/** Call it under the head's lock. */
export async function rebuildProjections(sql: Sql): Promise<void> {
  await sql(`DELETE FROM cbc_runs; DELETE FROM cbc_run_events; DELETE FROM cbc_remediations;
             DELETE FROM cbc_task_counts; DELETE FROM cbc_tallies`);
  for await (const page of pagesOfTasks(sql)) {
    const histories = [...page.values()].map((rows) => rows.map(toEvent));
    await write(sql, ...histories.map((events) => writesFor(events.reduce(apply, null), [], events)));
  }
}

export function projectionQueries(sql: Sql): Pick<Store, "findRuns" | "listRuns" | "countTasks" | "tallies"> {
  const selectRows = async (where: string, ...values: unknown[]): Promise<RunRow[]> =>
    (await sql<{ summary: string }>(`SELECT summary FROM cbc_runs ${where}`, ...values)).map(
      ({ summary }) => JSON.parse(summary) as RunRow,
    );

  const source: RunSource = {
    rows(filter) {
      const conditions: [string, unknown][] = conditionsOf(filter, undefined, "updated_at");
      if (filter.states) conditions.push(["state = ANY (?)", filter.states]);
      const where = conditions.map(([test], index) => test.replace("?", () => `$${index + 2}`)).join(" AND ");
      const values = conditions.map(([, value]) => value);
      return selectRows(`WHERE ${where} ORDER BY seq DESC LIMIT $1`, filter.limit, ...values);
    },
    eventsAt: (seqs) => selectEvents(sql, "WHERE seq = ANY ($1)", seqs),
    eventsOf: (taskId) => eventsOf(sql, taskId),
  };

  return {
    findRuns: (prefix, limit) =>
      selectRows(
        `WHERE run_id BETWEEN $1 AND $2 OR task_id BETWEEN $1 AND $2
         ORDER BY $1 IN (run_id, task_id) DESC, seq DESC LIMIT $3`,
        prefix,
        `${prefix}\u{10FFFF}`,
        limit,
      ),

    listRuns: (filter) => siftedRuns(source, filter),

    async countTasks() {
      const counts = await sql<{ state: TaskState; tasks: number }>("SELECT * FROM cbc_task_counts WHERE tasks > 0");
      return Object.fromEntries(counts.map(({ state, tasks }) => [state, tasks]));
    },

    tallies: async (fromDay) =>
      talliesOf(
        await sql(
          "SELECT day, figure, round(amount, 9)::float8 AS amount FROM cbc_tallies WHERE day >= $1 ORDER BY day",
          fromDay,
        ),
      ),
  };
}
