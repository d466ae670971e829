// The only file that names the Postgres driver. Nothing here outlives a transaction on the server, so a pooler in
// transaction mode may stand between.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { memoised } from "../../core/memoised.js";
import { faultOf, Outage } from "./faults.js";

/** With no values, the text may hold several statements, and the rows are the last one's. */
export type Sql = <Row>(text: string, ...values: unknown[]) => Promise<Row[]>;

/** After an outage a call is made again from its start, so whatever it does must be safe to repeat. */
export interface Connection {
  sql: Sql;
  /** `opening` is sent along with the BEGIN, which saves a round trip, and `work` gets its rows. */
  transaction<T, Row = never>(opening: string, work: (sql: Sql, opened: Row[]) => Promise<T>): Promise<T>;
}

const POOL_SIZE = 5;
const CONNECT_TIMEOUT_MS = 5000;
/** For a server that has vanished without closing the connection. */
const ANSWER_TIMEOUT_MS = 120_000;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;

/** The server ends the transaction of a process that has frozen in it, and so frees its locks. */
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL idle_in_transaction_session_timeout = '5s';
  SET LOCAL lock_timeout = '20s';`;

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** One for the whole process. Idle connections close by themselves, and keep no process alive. */
const poolFor = memoised((url: string) => {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: "cbc",
    max: POOL_SIZE,
    allowExitOnIdle: true,
    keepAlive: true,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: ANSWER_TIMEOUT_MS,
    types,
  });
  // A broken connection also fails its next query, which is where it is dealt with.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
});

/** Postgres text holds no NUL and no half of a surrogate pair. JSON escapes both, and so keeps them. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, "\uFFFD");
}

export function connect(url: string, retryForMs: number): Connection {
  async function guarded<T>(call: () => Promise<T>): Promise<T> {
    try {
      return await call();
    } catch (error) {
      throw faultOf(error, url);
    }
  }

  async function once<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    const client = await guarded(() => poolFor(url).connect());
    const sql: Sql = async <Row>(text: string, ...values: unknown[]) => {
      const sent = values.map((value) => (typeof value === "string" ? storable(value) : value));
      const results = [await guarded(() => client.query(text, sent))].flat();
      return (results.at(-1)?.rows ?? []) as Row[];
    };
    try {
      const result = await work(sql);
      client.release();
      return result;
    } catch (error) {
      client.release(true); // Closing it rolls back whatever was open.
      throw error;
    }
  }

  async function retrying<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    let deadline: number | undefined;
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      try {
        return await once(work);
      } catch (error) {
        // Counted from the first failure, so a process that was suspended still gets its retries.
        deadline ??= performance.now() + retryForMs;
        if (!(error instanceof Outage) || performance.now() >= deadline) throw error;
      }
      await sleep(pause);
    }
  }

  return {
    sql: (text, ...values) => retrying((sql) => sql(text, ...values)),
    transaction: (opening, work) =>
      retrying(async (sql) => {
        const result = await work(sql, await sql(BEGIN + opening));
        await sql("COMMIT");
        return result;
      }),
  };
}
