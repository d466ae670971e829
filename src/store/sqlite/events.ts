import { type LedgerPosition, START } from "../../core/ledger/checkpoint.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import type { Draft } from "../../core/ports/store.js";
import { chainEvents, type HashedEvent, toEvent } from "../chaining.js";
import type { Database, Value } from "./database.js";

export function selectEvents(database: Database, where: string, ...values: Value[]): LedgerEvent[] {
  return database.all<HashedEvent>(`SELECT seq, hash, body FROM events ${where}`, ...values).map(toEvent);
}

export function headOf(database: Database): LedgerPosition {
  return database.all<LedgerPosition>("SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1")[0] ?? START;
}

export function lastHashOf(database: Database, taskId: string): string | null {
  const [last] = database.all<HashedEvent>(
    "SELECT hash FROM events WHERE task_id = ? ORDER BY seq DESC LIMIT 1",
    taskId,
  );
  return last?.hash ?? null;
}

/** Call it in a transaction. */
export function insertEvents(database: Database, taskId: string, drafts: readonly Draft[]): LedgerEvent[] {
  return chainEvents(taskId, drafts, { last: headOf(database), taskHash: lastHashOf(database, taskId) }).map(
    (hashed) => {
      const event = toEvent(hashed);
      database.run(
        "INSERT INTO events VALUES (?, ?, ?, ?, ?)",
        event.seq,
        taskId,
        event.run_id,
        event.hash,
        hashed.body,
      );
      return event;
    },
  );
}
