// What the readable tables hold. They are written from these, and audited against them.
import type { LedgerEvent } from "../../core/ledger/events.js";
import type { RunRow } from "../../core/ledger/run-row.js";
import { storable } from "./connection.js";

/** For `json_populate_recordset`, which takes any number of records as one value. */
export function asJson(records: unknown): string {
  return JSON.stringify(records, (_, value: unknown) => (typeof value === "string" ? storable(value) : value));
}

export function eventRecord(event: LedgerEvent): object {
  const { seq, at, task_id, run_id, type } = event;
  return { seq, at, task_id, run_id, type, attempt: "attempt" in event ? event.attempt : null };
}

/** Of all of one task's rows, oldest first: for each, its record in `cbc_runs` and any in `cbc_remediations`. */
export function runRecords(rows: readonly RunRow[]): { run: object; remediation: object | null }[] {
  return rows.map((row, index) => {
    const { seq, run_id, task_id, title, repository, state, cause, verdict, attempts, started_at, updated_at } = row;
    const shared = { seq, run_id, task_id, updated_at };
    const flags = { latest: index === rows.length - 1, at_origin: row.at_origin === true };
    const failed_run_id = rows.slice(0, index).findLast((earlier) => earlier.state === "failed")?.run_id ?? null;
    return {
      run: { ...shared, ...flags, title, repository, state, cause, verdict, started_at, summary: JSON.stringify(row) },
      remediation: row.remediation && { ...shared, failed_run_id, outcome: row.remediation, attempts },
    };
  });
}
