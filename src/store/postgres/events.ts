import { groupBy } from "../../core/collections.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import { type HashedEvent, toEvent } from "../chaining.js";
import type { Sql } from "./connection.js";

const TASKS_AT_A_TIME = 100;

export async function selectEvents(sql: Sql, where: string, ...values: unknown[]): Promise<LedgerEvent[]> {
  return (await sql<HashedEvent>(`SELECT seq, hash, body FROM cbc_events ${where}`, ...values)).map(toEvent);
}

export function eventsOf(sql: Sql, taskId: string, after = 0): Promise<LedgerEvent[]> {
  return selectEvents(sql, "WHERE task_id = $1 AND seq > $2 ORDER BY seq", taskId, after);
}

export interface FiledEvent extends HashedEvent {
  task_id: string;
  origin_hash: string | null;
}

/** The whole ledger, some tasks at a time, by their ids. */
export async function* pagesOfTasks(sql: Sql): AsyncIterable<Map<string, FiledEvent[]>> {
  for (let after: string | null = null; ; ) {
    const rows: FiledEvent[] = await sql(
      `SELECT seq, hash, body, task_id, origin_hash FROM cbc_events WHERE task_id = ANY (ARRAY(
         SELECT DISTINCT task_id FROM cbc_events WHERE $1::text IS NULL OR task_id > $1 ORDER BY task_id LIMIT $2
       )) ORDER BY task_id, seq`,
      after,
      TASKS_AT_A_TIME,
    );
    const last = rows.at(-1);
    if (!last) return;
    yield groupBy(rows, ({ task_id }) => task_id);
    after = last.task_id;
  }
}
