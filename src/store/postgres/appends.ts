// Everything that adds to the chain. `seq` is given out under the head's lock, which is held until the commit, so
// events become visible in their order and a reader that follows `seq` skips none.

import { LeaseLostError, RunExistsError } from "../../core/errors.js";
import { START } from "../../core/ledger/checkpoint.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import { AtOriginError, copiesToAdd } from "../../core/ledger/mirror.js";
import { changesRows, type RunRow } from "../../core/ledger/run-row.js";
import type { Draft, SharedStore } from "../../core/ports/store.js";
import { apply } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import type { Redactor } from "../../core/secrets/redact.js";
import { type ChainEnd, chainEvents, draftsOf, freeTaskId, type HashedEvent, toEvent } from "../chaining.js";
import type { Connection, Sql } from "./connection.js";
import { eventsOf } from "./events.js";
import { grant } from "./leases.js";
import type { LocalSigner } from "./local-signer.js";
import { type Writes, write, writesFor } from "./projections.js";
import { eventRecord } from "./records.js";
import { type Identity, LOCK_HEAD, requireCurrent } from "./schema.js";

/** One task, as it stands under the lock. */
interface Task extends ChainEnd {
  id: string;
  token: string | null;
  rows: RunRow[];
  run: RunState | null;
}

/** A task's state as far as one event. It is worked out before the lock is taken, so that others need not wait for it. */
interface Known {
  through: number;
  run: RunState | null;
}

const NOTHING_KNOWN: Known = { through: 0, run: null };
const NOT_NEEDED: Known = { through: Number.MAX_SAFE_INTEGER, run: null };

// The lease's row is locked too, so that whoever takes the task over reads this append, or else it is refused.
const TASK = `SELECT
  (SELECT json_build_object('seq', seq, 'hash', hash) FROM cbc_events ORDER BY seq DESC LIMIT 1) AS last,
  (SELECT hash FROM cbc_events WHERE task_id = $1 ORDER BY task_id DESC, seq DESC LIMIT 1) AS "taskHash",
  (SELECT token FROM cbc_leases WHERE task_id = $1 FOR SHARE) AS token,
  (SELECT json_agg(summary ORDER BY seq) FROM cbc_runs WHERE task_id = $1) AS summaries,
  (SELECT json_agg(json_build_object('seq', seq, 'hash', hash, 'body', body) ORDER BY seq)
   FROM cbc_events WHERE task_id = $1 AND seq > $2) AS news`;

type TaskRow = Pick<Task, "taskHash" | "token"> & {
  last: ChainEnd["last"] | null;
  summaries: string[] | null;
  news: HashedEvent[] | null;
};

async function readTask(sql: Sql, id: string, known: Known): Promise<Task> {
  const [{ last, summaries, news, ...rest }] = (await sql(TASK, id, known.through)) as [TaskRow];
  const rows = (summaries ?? []).map((summary) => JSON.parse(summary) as RunRow);
  return { ...rest, id, last: last ?? START, rows, run: (news ?? []).map(toEvent).reduce(apply, known.run) };
}

async function newTask(sql: Sql, name: string): Promise<Task> {
  // The colon comes after the digits.
  const similar = await sql<{ task_id: string }>(
    "SELECT DISTINCT task_id FROM cbc_events WHERE task_id = $1 OR task_id BETWEEN $1 || '-0' AND $1 || '-:'",
    name,
  );
  const taken = new Set(similar.map(({ task_id }) => task_id));
  const id = freeTaskId(name, (candidate) => taken.has(candidate));
  return readTask(sql, id, NOTHING_KNOWN);
}

export function appends(
  connection: Connection,
  address: string,
  localSigner: LocalSigner,
  redact: Redactor,
): Pick<SharedStore, "begin" | "append" | "receive"> {
  /** `decide` runs under the head's lock, and says what to add to which task. */
  async function extend(decide: (sql: Sql) => Promise<[Task, readonly Draft[]]>): Promise<LedgerEvent[]> {
    const sign = await localSigner.signer();
    let tried: LedgerEvent[] = [];
    const added = await connection.transaction(LOCK_HEAD, async (sql, identity: Identity[]) => {
      requireCurrent(identity, address);
      // The answer to a COMMIT may have been lost. We hold the lock, so that transaction has ended one way or the other.
      if (await isCommitted(sql, tried)) return tried;

      const [task, drafts] = await decide(sql);
      const hashed = chainEvents(task.id, drafts, task);
      tried = hashed.map(toEvent);
      const cbc_events = hashed.map((own, index) => ({
        ...own,
        task_id: task.id,
        origin_hash: drafts[index]?.provenance?.hash,
        checkpoint: sign(own),
      }));
      await write(sql, { cbc_events }, projected(task, tried));
      return tried;
    });
    for (const last of added.slice(-1)) localSigner.remember(last);
    return added;
  }

  async function knownOf(taskId: string): Promise<Known> {
    const events = await eventsOf(connection.sql, taskId);
    return { through: events.at(-1)?.seq ?? 0, run: events.reduce(apply, null) };
  }

  return {
    async begin(name, runId, facts, lease) {
      const drafts = draftsOf(runId, facts, redact);
      return extend(async (sql) => {
        if ((await sql("SELECT FROM cbc_runs WHERE run_id = $1", runId)).length > 0) throw new RunExistsError(runId);
        const task = await newTask(sql, name);
        if (lease) await grant(sql, { ...lease, task_id: task.id });
        return [task, drafts];
      });
    },

    async append({ task_id, run_id }, facts, token) {
      const drafts = draftsOf(run_id, facts, redact);
      const known = drafts.some(changesRows) ? await knownOf(task_id) : NOT_NEEDED;
      return extend(async (sql) => {
        const task = await readTask(sql, task_id, known);
        if (token !== undefined && task.token !== token) throw new LeaseLostError(task_id);
        if (task.rows.at(-1)?.at_origin) throw new AtOriginError(task_id);
        return [task, drafts];
      });
    },

    async receive(copies) {
      const [first] = copies;
      let receipt = { task_id: "", left_out: 0 };
      const added = await extend(async (sql) => {
        const [found] = await sql<{ task_id: string }>(
          "SELECT task_id FROM cbc_events WHERE origin_hash = $1",
          first.provenance.hash,
        );
        const held = found ? await eventsOf(sql, found.task_id) : [];
        const task = found
          ? await readTask(sql, found.task_id, { ...NOT_NEEDED, run: held.reduce(apply, null) })
          : await newTask(sql, first.provenance.task_id);
        const { news, leftOut } = copiesToAdd(copies, held);
        receipt = { task_id: task.id, left_out: leftOut };
        return [task, news];
      });
      return { ...receipt, added: added.length };
    },
  };
}

async function isCommitted(sql: Sql, events: readonly LedgerEvent[]): Promise<boolean> {
  const last = events.at(-1);
  if (!last) return false;
  return (await sql("SELECT FROM cbc_events WHERE seq = $1 AND hash = $2", last.seq, last.hash)).length > 0;
}

function projected({ run, rows }: Task, news: readonly LedgerEvent[]): Writes {
  return news.some(changesRows)
    ? writesFor(news.reduce(apply, run), rows, news)
    : { cbc_run_events: news.map(eventRecord) };
}
