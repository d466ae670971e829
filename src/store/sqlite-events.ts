import { canonicalJson } from "../core/chain.js";
import { Fact, type LedgerEvent } from "../core/events.js";
import type { RunKey } from "../core/ports/store.js";
import { sha256 } from "../system/files.js";
import type { Database, Value } from "./database.js";

interface EventRow {
  seq: number;
  hash: string;
  body: string;
}

export function selectEvents(database: Database, where: string, ...values: Value[]): LedgerEvent[] {
  return database.all<EventRow>(`SELECT seq, hash, body FROM events ${where}`, ...values).map(toEvent);
}

export function headOf(database: Database): Omit<EventRow, "body"> | undefined {
  return database.all<EventRow>("SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1")[0];
}

export function lastHashOf(database: Database, taskId: string): string | null {
  const [last] = database.all<EventRow>("SELECT hash FROM events WHERE task_id = ? ORDER BY seq DESC LIMIT 1", taskId);
  return last?.hash ?? null;
}

/** Call it in a transaction. */
export function insertEvent(database: Database, { task_id, run_id }: RunKey, fact: Fact): LedgerEvent {
  const head = headOf(database);
  const seq = (head?.seq ?? 0) + 1;
  const links = { prev_hash: head?.hash ?? null, prev_task_hash: lastHashOf(database, task_id) };
  const body = canonicalJson({ ...Fact.parse(fact), ...links, seq, at: new Date().toISOString(), task_id, run_id });
  const hash = sha256(body);
  database.run("INSERT INTO events VALUES (?, ?, ?, ?, ?)", seq, task_id, run_id, hash, body);
  return toEvent({ seq, hash, body });
}

/** A row that was tampered with still comes out, so that checking the chain can name it. */
function toEvent({ seq, hash, body }: EventRow): LedgerEvent {
  try {
    return { ...(JSON.parse(body) as LedgerEvent), seq, hash };
  } catch {
    return { seq, hash } as LedgerEvent;
  }
}
