import type { Fact, LedgerEvent, TaskState } from "../events.js";

export interface RunKey {
  task_id: string;
  run_id: string;
}

export interface RunRow extends RunKey {
  title: string;
  repository: string;
  state: TaskState;
  started_at: string;
}

/** The ledger. Events are only ever added; secrets are hidden before anything is hashed. */
export interface Store {
  /** Records a new task and the start of its run. Where `name` is taken, the task's id gets a number after it. */
  begin(name: string, runId: string, facts: readonly Fact[]): Promise<LedgerEvent[]>;
  /** Adds all of the facts or none. With `after`, it refuses unless that is still the hash of the task's last event. */
  append(run: RunKey, facts: readonly Fact[], after?: string): Promise<LedgerEvent[]>;
  eventsOf(runId: string): Promise<LedgerEvent[]>;
  eventsAfter(seq: number, limit: number): Promise<LedgerEvent[]>;
  /** Runs whose id, or whose task's id, starts with this text: an exact match first, then the newest. */
  findRuns(prefix: string, limit: number): Promise<RunRow[]>;
  /** Resolves to the blob's id. Secrets are hidden unless it is `verbatim`. */
  putBlob(text: string, options?: { verbatim: boolean }): Promise<string>;
  /** Rejects if the blob is missing or no longer matches its id. */
  getBlob(id: string): Promise<string>;
  close(): Promise<void>;
}
