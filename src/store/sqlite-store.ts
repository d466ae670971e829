import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson } from "../core/chain.js";
import { messageOf, UsageError } from "../core/errors.js";
import { Fact, type LedgerEvent } from "../core/events.js";
import { stateAfter } from "../core/fold.js";
import type { RunKey, RunRow, Store } from "../core/ports/store.js";
import { type Redactor, redactFreeText } from "../core/redact.js";
import { sha256 } from "../system/files.js";
import { fileBlobs } from "./blobs.js";
import { type Database, openDatabase } from "./database.js";
import { migrate } from "./schema.js";

interface EventRow {
  seq: number;
  hash: string;
  body: string;
}

export function openSqliteStore(home: string, redact: Redactor): Store {
  const database = connect(home);

  const events = (where: string, ...values: (string | number)[]): LedgerEvent[] =>
    database.all<EventRow>(`SELECT seq, hash, body FROM events ${where}`, ...values).map(toEvent);
  const lastHashOf = (taskId: string): string | null =>
    database.all<EventRow>("SELECT hash FROM events WHERE task_id = ? ORDER BY seq DESC LIMIT 1", taskId)[0]?.hash ??
    null;

  function insert({ task_id, run_id }: RunKey, fact: Fact): LedgerEvent {
    const [head] = database.all<EventRow>("SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1");
    const seq = (head?.seq ?? 0) + 1;
    const links = { prev_hash: head?.hash ?? null, prev_task_hash: lastHashOf(task_id) };
    const body = canonicalJson({
      ...Fact.parse(redactFreeText(fact, redact)),
      ...links,
      seq,
      at: new Date().toISOString(),
      task_id,
      run_id,
    });
    const hash = sha256(body);
    database.run("INSERT INTO events VALUES (?, ?, ?, ?, ?)", seq, task_id, run_id, hash, body);
    const event = toEvent({ seq, hash, body });
    project(database, event);
    return event;
  }

  function freeTaskId(name: string): string {
    let id = name;
    for (let number = 2; lastHashOf(id) !== null; number++) id = `${name}-${number}`;
    return id;
  }

  return {
    ...fileBlobs(join(home, "blobs"), redact),

    begin: async (name, runId, facts) =>
      database.transaction(() => {
        const run = { task_id: freeTaskId(name), run_id: runId };
        return facts.map((fact) => insert(run, fact));
      }),

    append: async (run, facts, after) =>
      database.transaction(() => {
        if (after !== undefined && lastHashOf(run.task_id) !== after) {
          throw new UsageError(
            `another process has just changed run ${run.run_id}`,
            `Run \`cbc show ${run.run_id}\` to see where it stands.`,
          );
        }
        return facts.map((fact) => insert(run, fact));
      }),

    eventsOf: async (runId) => events("WHERE run_id = ? ORDER BY seq", runId),

    eventsAfter: async (seq, limit) => events("WHERE seq > ? ORDER BY seq LIMIT ?", seq, limit),

    findRuns: async (prefix, limit) =>
      database.all<RunRow>(
        `SELECT run_id, task_id, title, repository, state, started_at FROM runs
         WHERE run_id BETWEEN ?1 AND ?1 || char(1114111) OR task_id BETWEEN ?1 AND ?1 || char(1114111)
         ORDER BY ?1 IN (run_id, task_id) DESC, seq DESC LIMIT ?2`,
        prefix,
        limit,
      ),

    close: async () => database.close(),
  };
}

function connect(home: string): Database {
  const file = join(home, "ledger.db");
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    const database = openDatabase(file);
    migrate(database, file);
    return database;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(
      `the ledger ${file} cannot be opened: ${messageOf(error)}`,
      "Check that the folder is writable and the disk has room, or set CBC_HOME to another folder.",
      { cause: error },
    );
  }
}

/** A row that was tampered with still comes out, so that checking the chain can name it. */
function toEvent({ seq, hash, body }: EventRow): LedgerEvent {
  try {
    return { ...(JSON.parse(body) as LedgerEvent), seq, hash };
  } catch {
    return { seq, hash } as LedgerEvent;
  }
}

function project(database: Database, event: LedgerEvent): void {
  if (event.type === "run_started") {
    const { seq, run_id, task_id, contract, at } = event;
    database.run(
      "INSERT INTO runs VALUES (?, ?, ?, ?, ?, 'running', ?)",
      seq,
      run_id,
      task_id,
      contract.title,
      contract.repository,
      at,
    );
  }
  const state = stateAfter(event);
  if (state) database.run("UPDATE runs SET state = ? WHERE run_id = ?", state, event.run_id);
}
