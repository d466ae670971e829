import { groupBy } from "../../core/collections.js";
import { type ChainBreak, canonicalJson } from "../../core/ledger/chain.js";
import { MISFILED, type StoredTask, wrongProjection } from "../audit.js";
import { toEvent } from "../chaining.js";
import type { Connection, Sql } from "./connection.js";
import { type FiledEvent, pagesOfTasks } from "./events.js";
import { asJson, eventRecord, runRecords } from "./records.js";

/** It reads one snapshot throughout, and holds up no append. */
const SNAPSHOT = `SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
  SET LOCAL idle_in_transaction_session_timeout = '1min'`;

type Stored = { seq: number; task_id: string };

/** A record as it would be sent, whether it was read or derived. */
const plain = <T>(record: T): T => JSON.parse(asJson(record)) as T;

export function auditDatabase(connection: Connection): Promise<ChainBreak | null> {
  return connection.transaction(SNAPSHOT, async (sql) => {
    let misfiled = Number.POSITIVE_INFINITY;
    const wrong = await wrongProjection({
      async *tasks() {
        for await (const page of pagesOfTasks(sql)) {
          misfiled = Math.min(misfiled, await firstMisfiled(sql, [...page.values()].flat()));
          yield* await storedTasks(sql, page);
        }
      },
      recordsOf: (rows) => plain(runRecords(rows)),
      strayRun: async () =>
        (
          await sql<Stored>(
            `SELECT seq FROM cbc_runs WHERE NOT EXISTS (SELECT FROM cbc_events WHERE task_id = cbc_runs.task_id)
             UNION ALL (SELECT seq FROM cbc_remediations EXCEPT SELECT seq FROM cbc_runs)
             UNION ALL (SELECT seq FROM cbc_run_events EXCEPT SELECT seq FROM cbc_events)
             ORDER BY seq LIMIT 1`,
          )
        )[0],
      totals: () =>
        sql(`SELECT figure || ' on ' || day AS name, amount::float8 FROM cbc_tallies
             UNION ALL SELECT state || ' tasks', tasks FROM cbc_task_counts`),
    });
    return Number.isFinite(misfiled) ? { seq: misfiled, problem: MISFILED } : wrong;
  });
}

async function bySeq(sql: Sql, table: string, rows: readonly Stored[]): Promise<Map<number, Stored>> {
  const records = await sql<Stored>(
    `SELECT * FROM ${table} WHERE seq = ANY ($1)`,
    rows.map(({ seq }) => seq),
  );
  return new Map(records.map((record) => [record.seq, plain(record)]));
}

async function firstMisfiled(sql: Sql, rows: readonly FiledEvent[]): Promise<number> {
  const listed = await bySeq(sql, "cbc_run_events", rows);
  const isMisfiled = (row: FiledEvent): boolean => {
    const event = toEvent(row);
    const own = [event.task_id, event.provenance?.hash, eventRecord(event)];
    return canonicalJson(plain(own)) !== canonicalJson([row.task_id, row.origin_hash, listed.get(row.seq)]);
  };
  return rows.filter(isMisfiled).reduce((first, { seq }) => Math.min(first, seq), Number.POSITIVE_INFINITY);
}

async function storedTasks(sql: Sql, page: ReadonlyMap<string, FiledEvent[]>): Promise<StoredTask[]> {
  const runs = await sql<Stored>("SELECT * FROM cbc_runs WHERE task_id = ANY ($1) ORDER BY seq", [...page.keys()]);
  const remediations = await bySeq(sql, "cbc_remediations", runs);
  const runsOf = groupBy(runs, ({ task_id }) => task_id);
  return [...page].map(([id, rows]) => ({
    events: rows.map(toEvent),
    stored: (runsOf.get(id) ?? []).map((run) => ({ run: plain(run), remediation: remediations.get(run.seq) ?? null })),
  }));
}
