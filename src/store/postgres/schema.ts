import { StoreError, UsageError } from "../../core/errors.js";
import type { Connection, Sql } from "./connection.js";
import { rebuildProjections } from "./projections.js";

/** The store's format version is the number of these that it has had. Add to the list; never edit an entry. */
const MIGRATIONS = [
  `-- Its one row is the lock on the head of the chain.
   CREATE TABLE cbc_store (id uuid PRIMARY KEY, version integer NOT NULL);
   INSERT INTO cbc_store VALUES (gen_random_uuid(), 0);

   CREATE TABLE cbc_events (
     seq bigint PRIMARY KEY,
     task_id text COLLATE "C" NOT NULL,
     hash text NOT NULL,
     origin_hash text COLLATE "C", -- of the event that this is a copy of
     checkpoint text NOT NULL,
     body text NOT NULL -- the canonical JSON that was hashed, which jsonb would not keep
   );
   CREATE INDEX cbc_events_by_task ON cbc_events (task_id, seq);
   CREATE UNIQUE INDEX cbc_events_by_origin ON cbc_events (origin_hash) WHERE origin_hash IS NOT NULL;

   CREATE TABLE cbc_blobs (id text COLLATE "C" PRIMARY KEY, content bytea NOT NULL);
   CREATE TABLE cbc_leases (
     task_id text COLLATE "C" PRIMARY KEY,
     token text NOT NULL,
     holder text NOT NULL,
     expires_at timestamptz NOT NULL
   );

   -- The rest are projections of the events, written in the same transaction.
   CREATE TABLE cbc_runs (
     seq bigint PRIMARY KEY,
     run_id text COLLATE "C" NOT NULL,
     task_id text COLLATE "C" NOT NULL,
     latest boolean NOT NULL, -- whether it is its task's last run
     at_origin boolean NOT NULL,
     title text NOT NULL,
     repository text NOT NULL,
     state text NOT NULL,
     cause text NOT NULL,
     verdict text,
     started_at timestamptz NOT NULL,
     updated_at timestamptz NOT NULL,
     summary text NOT NULL -- all that a list of runs shows, as JSON
   );
   CREATE INDEX cbc_runs_by_id ON cbc_runs (run_id);
   CREATE INDEX cbc_runs_by_task ON cbc_runs (task_id);
   CREATE INDEX cbc_runs_by_state ON cbc_runs (state, seq);
   CREATE INDEX cbc_runs_by_verdict ON cbc_runs (verdict, seq);
   CREATE INDEX cbc_runs_by_cause ON cbc_runs (cause, seq);

   CREATE TABLE cbc_run_events (
     seq bigint PRIMARY KEY,
     at timestamptz NOT NULL,
     task_id text COLLATE "C" NOT NULL,
     run_id text COLLATE "C" NOT NULL,
     type text NOT NULL,
     attempt integer
   );
   CREATE INDEX cbc_run_events_by_run ON cbc_run_events (run_id, seq);

   CREATE TABLE cbc_remediations (
     seq bigint PRIMARY KEY,
     run_id text COLLATE "C" NOT NULL,
     task_id text COLLATE "C" NOT NULL,
     failed_run_id text COLLATE "C",
     outcome text NOT NULL,
     attempts integer NOT NULL,
     updated_at timestamptz NOT NULL
   );

   CREATE TABLE cbc_task_counts (state text PRIMARY KEY, tasks bigint NOT NULL);
   CREATE TABLE cbc_tallies (day text COLLATE "C", figure text, amount numeric NOT NULL, PRIMARY KEY (day, figure));`,
];

/**
 * Supabase serves the tables of `public` over HTTP, and may grant each new one to its API's roles. So every table is
 * closed to them, in the transaction that makes it, and then three are opened for reading and joined to Realtime.
 */
const SHUT_AND_PUBLISH = `DO $$
  DECLARE
    readable text[] := '{cbc_runs, cbc_run_events, cbc_remediations}';
    private text[] := '{cbc_store, cbc_events, cbc_blobs, cbc_leases, cbc_task_counts, cbc_tallies}';
    own text;
    api_role text;
  BEGIN
    FOREACH own IN ARRAY readable || private LOOP
      EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', own);
      EXECUTE format('REVOKE ALL ON %I FROM PUBLIC', own);
      FOR api_role IN
        SELECT rolname FROM pg_roles WHERE rolname IN ('anon', 'authenticated', 'service_role') AND rolname <> current_user
      LOOP
        EXECUTE format('REVOKE ALL ON %I FROM %I', own, api_role);
        IF own = ANY (readable) AND api_role <> 'anon' THEN
          EXECUTE format('GRANT SELECT ON %I TO %I', own, api_role);
        END IF;
      END LOOP;

      IF own = ANY (readable) AND EXISTS (
        SELECT FROM pg_publication
        WHERE pubname = 'supabase_realtime' AND NOT puballtables AND pg_has_role(pubowner, 'USAGE')
          AND NOT EXISTS (SELECT FROM pg_publication_rel WHERE prpubid = pg_publication.oid AND prrelid = own::regclass)
      ) THEN
        EXECUTE format('ALTER PUBLICATION supabase_realtime ADD TABLE %I', own);
      END IF;
    END LOOP;
  END $$`;

export interface Identity {
  id: string;
  version: number;
}

/** A transaction that opens with this holds the head's lock. `requireCurrent` takes its rows. */
export const LOCK_HEAD = "SELECT id, version FROM cbc_store FOR UPDATE";

/** The number is "cbc" in ASCII. */
const LOCK_SCHEMA = `SET LOCAL idle_in_transaction_session_timeout = '1min'; SELECT pg_advisory_xact_lock(6513251)`;

/** Another process may have upgraded the store since this one opened it. */
export function requireCurrent([identity]: readonly Identity[], address: string): Identity {
  if (!identity)
    throw new StoreError(
      `the store ${address} shows this role no rows`,
      "Connect as the role that owns the cbc_ tables, or as a member of it.",
    );
  if (identity.version <= MIGRATIONS.length) return identity;
  throw new UsageError(`the store ${address} was written by a newer version of cbc`, "Upgrade cbc on this machine.");
}

/** Resolves to the store's id. Any number of processes may call it at once. */
export async function migrate(connection: Connection, address: string): Promise<string> {
  async function identityIn(sql: Sql): Promise<Identity | null> {
    const tables = await sql(
      "SELECT FROM pg_tables WHERE tablename = 'cbc_store' AND schemaname = ANY (current_schemas(false))",
    );
    return tables.length === 0 ? null : requireCurrent(await sql("SELECT id, version FROM cbc_store"), address);
  }

  const found = await identityIn(connection.sql);
  if (found?.version === MIGRATIONS.length) return found.id;
  return connection.transaction(LOCK_SCHEMA, async (sql) => {
    const version = (await identityIn(sql))?.version ?? 0;
    // Unless another process was first.
    if (version < MIGRATIONS.length) {
      if (version > 0) await sql(LOCK_HEAD);
      for (const migration of MIGRATIONS.slice(version)) await sql(migration);
      await sql(SHUT_AND_PUBLISH);
      await rebuildProjections(sql);
      await sql("UPDATE cbc_store SET version = $1", MIGRATIONS.length);
    }
    return requireCurrent(await sql(LOCK_HEAD), address).id;
  });
}
