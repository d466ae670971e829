import { once } from "node:events";
import { createServer, connect as dial } from "node:net";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { StoreError } from "../../src/core/errors.js";
import { addressOf, isInTheClear, passwordsIn } from "../../src/core/ledger/store-url.js";
import * as cbc from "../../src/index.js";
import { claimTask, freshLease } from "../../src/library/runs/lease.js";
import { openSharedStore } from "../../src/store/open.js";
import { connect } from "../../src/store/postgres/connection.js";
import { LOCK_HEAD, migrate } from "../../src/store/postgres/schema.js";
import { hasPostgres, PASSWORD, query, startPostgres } from "../support/postgres.js";
import { scratchFolder } from "../support/project.js";
import { APPROVE, FIX, shellProject } from "../support/shell-project.js";
import { paused, QUEUE, queued, settled, started } from "./facts.js";

const open = (url, retryForMs) => openSharedStore(url, scratchFolder(), (text) => text, retryForMs);
const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

test("a URL is shown without its password, and is known to be in the clear", () => {
  const url = "postgresql://me:p%40ss+word@db.example:6543/team?password=other";
  expect(addressOf(url)).toBe("postgres://me@db.example:6543/team");
  expect(passwordsIn(url)).toEqual(["p%40ss+word", "p@ss+word", "other"]);
  const urls = [url, `${url}&sslmode=disable`, `${url}&sslmode=verify-full`, "postgres://127.0.0.1/team"];
  expect(urls.map(isInTheClear)).toEqual([true, true, false, false]);
});

test.each([
  [{ store: `mysql://me:${PASSWORD}@127.0.0.1/team` }, {}, "nor a Postgres URL"],
  [{}, { CBC_STORE: `postgres://me:${PASSWORD}#1@127.0.0.1/team` }, "CBC_STORE is not a Postgres URL"],
  [{ pass_env: "CBC_STORE" }, {}, "for cbc alone"],
  [{ agents: { own: { program: "command", command: "true", pass_env: "CBC_MIRROR" } } }, {}, "for cbc alone"],
])("a bad setting is refused, and not quoted: %j %j", async (config, variables, words) => {
  const { options, env } = shellProject(config);
  const { message, hint } = await failureOf(cbc.status({ ...options, env: { ...env, ...variables } }));
  expect(message).toContain(words);
  expect(message + hint).not.toContain(PASSWORD);
});

describe.runIf(hasPostgres())("on PostgreSQL", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());
  afterEach(() => vi.useRealTimers());

  test("a task is worked and attested there, and the password reaches nothing", async () => {
    const url = await postgres.newDatabase();
    const project = shellProject({ store: "postgres://the-variable@127.0.0.1:1/wins" });
    project.env.CBC_STORE = url;
    await expect(project.submit(FIX, APPROVE, { goal: `Log in with ${PASSWORD}` })).rejects.toThrow("a credential");
    await project.submit(`env; ${FIX}`, APPROVE);
    const [result] = await project.drain();
    expect(result).toMatchObject({ state: "completed" });
    expect(
      await cbc.verifyAttestation(result.artifacts.attestation, { ...project.options, commit: result.delivery.commit }),
    ).toMatchObject({ valid: true, signer: { trust: "own" } });
    expect(await cbc.verifyLedger(project.options)).toMatchObject({ intact: true });

    const texts = await query(
      url,
      "SELECT body FROM cbc_events UNION ALL SELECT encode(content, 'escape') FROM cbc_blobs",
    );
    expect(JSON.stringify(texts)).toContain("CBC_ROLE=");
    expect(JSON.stringify(texts)).not.toMatch(new RegExp(`${PASSWORD}|CBC_STORE`));
    expect(await query(url, "SELECT run_id, state, verdict FROM cbc_runs")).toEqual([
      { run_id: result.run_id, state: "completed", verdict: "VERIFIED" },
    ]);
  });

  test("doctor names the store, and says what is wrong with a URL", async () => {
    const { options, env, outside } = shellProject();
    const found = async (variables) =>
      cbc.doctor({ ...options, repository: `${outside}/none`, env: { ...env, ...variables } });
    const wrongPassword = postgres.url.replace(PASSWORD, `${PASSWORD}-not`);
    const reports = [
      await found({ CBC_STORE: postgres.url, CBC_MIRROR: `${postgres.url}-none` }),
      await found({ CBC_STORE: wrongPassword }),
    ].flat();
    expect(reports).toContainEqual({ subject: "store", status: "ok", detail: addressOf(postgres.url) });
    expect(reports).toContainEqual(
      expect.objectContaining({
        subject: "mirror",
        status: "warning",
        remedy: expect.stringContaining("Create that database"),
      }),
    );
    expect(reports.at(-1)).toMatchObject({ status: "fault", detail: expect.stringContaining("refuses the login") });
    expect(JSON.stringify(reports)).not.toContain(PASSWORD);
  });

  test("several starters make one store, and a newer one is refused untouched", async () => {
    const url = await postgres.newDatabase();
    const ids = await Promise.all([1, 2, 3, 4, 5].map(() => migrate(connect(url, 0), "it")));
    expect(new Set(ids).size).toBe(1);

    const running = await open(url);
    await query(url, "UPDATE cbc_store SET version = 999");
    await expect(migrate(connect(url, 0), "it")).rejects.toThrow("newer version");
    await expect(running.append(QUEUE, [paused()])).rejects.toThrow("newer version");
    expect(await query(url, "SELECT version, (SELECT count(*)::int FROM cbc_events) FROM cbc_store")).toEqual([
      { version: 999, count: 0 },
    ]);
  });

  test("set up as Supabase is, every table is shut, and three are published", async () => {
    const admin = await postgres.newDatabase();
    await query(
      admin,
      `CREATE ROLE anon; CREATE ROLE authenticated; CREATE ROLE service_role BYPASSRLS;
       CREATE ROLE team LOGIN PASSWORD '${PASSWORD}'; CREATE ROLE stranger LOGIN PASSWORD '${PASSWORD}';
       GRANT CREATE ON SCHEMA public TO team;
       ALTER DEFAULT PRIVILEGES FOR ROLE team GRANT ALL ON TABLES TO PUBLIC, anon, authenticated, service_role;
       CREATE PUBLICATION supabase_realtime; ALTER PUBLICATION supabase_realtime OWNER TO team`,
    );
    const store = await open(admin.replace("cbc:", "team:"));
    const order = await store.putBlob("an order");
    const [run] = await store.begin("a", "run-a", started());
    await store.append(run, [settled("failed"), queued("run-b", "remediation", order)]);
    await store.append({ ...run, run_id: "run-b" }, [settled("completed")]);
    expect(await store.audit()).toBeNull();

    const tables = await query(
      admin,
      `SELECT relname, relrowsecurity, EXISTS (SELECT FROM pg_publication_rel WHERE prrelid = pg_class.oid) AS published,
         (SELECT coalesce(string_agg(grantee::regrole || ' ' || privilege_type, ', ' ORDER BY grantee::regrole::text), '')
          FROM aclexplode(relacl) WHERE grantee <> relowner) AS grants
       FROM pg_class WHERE relkind IN ('r', 'v', 'S') AND relnamespace = 'public'::regnamespace`,
    );
    const readable = ["cbc_runs", "cbc_run_events", "cbc_remediations"];
    expect(tables.map(({ relname }) => relname)).toEqual(expect.arrayContaining([...readable, "cbc_blobs"]));
    for (const { relname, ...state } of tables) {
      const published = readable.includes(relname);
      const grants = published ? "authenticated SELECT, service_role SELECT" : "";
      expect([relname, state]).toEqual([relname, { relrowsecurity: true, published, grants }]);
    }

    const as = (role, text) => query(admin, `SET ROLE ${role}; ${text}`);
    await expect(as("anon", "SELECT * FROM cbc_runs")).rejects.toThrow("permission denied");
    expect(await as("authenticated", "SELECT * FROM cbc_runs")).toEqual([]);
    expect(await as("service_role", "SELECT run_id, failed_run_id, outcome FROM cbc_remediations")).toEqual([
      { run_id: "run-b", failed_run_id: "run-a", outcome: "delivered" },
    ]);
    expect((await failureOf(open(admin.replace("cbc:", "stranger:")))).hint).toContain("owns the cbc_ tables");
  });

  test("a restart is ridden out, and a long outage is an error with a remedy", async () => {
    const url = await postgres.newDatabase();
    const [patient, hasty] = [await open(url), await open(url, 100)];
    await patient.append(QUEUE, [paused("before")]);
    const waiting = [];
    await postgres.restart(async () => {
      waiting.push(patient.append(QUEUE, [paused("during")]));
      const error = await failureOf(hasty.append(QUEUE, [paused("lost")]));
      expect(error).toBeInstanceOf(StoreError);
      expect([error.message, error.hint]).toEqual([
        expect.not.stringContaining(PASSWORD),
        expect.stringContaining("is up"),
      ]);
    });
    await Promise.all(waiting);
    expect((await hasty.eventsOf("")).map(({ reason }) => reason)).toEqual(["before", "during"]);
  });

  /** Stands before the server, and can break one connection at a message: before the server has it, or after. */
  async function unreliable(url) {
    let plan = null;
    const relay = createServer((client) => {
      const server = dial(postgres.port, "127.0.0.1");
      for (const [socket, other] of [
        [client, server],
        [server, client],
      ])
        socket
          .unref()
          .on("error", () => {})
          .on("close", () => other.destroy());
      server.pipe(client);
      client.on("data", (bytes) => {
        if (!plan?.at.test(bytes.toString("latin1"))) return server.write(bytes);
        const { arrives } = plan;
        plan = null;
        if (!arrives) return client.destroy();
        server
          .unpipe(client)
          .once("data", () => client.destroy())
          .resume()
          .write(bytes);
      });
    })
      .listen(0, "127.0.0.1")
      .unref();
    await once(relay, "listening");
    return {
      url: url.replace(`:${postgres.port}/`, `:${relay.address().port}/`),
      async breaking(at, arrives, work) {
        plan = { at, arrives };
        const result = await work();
        expect(plan).toBeNull();
        return result;
      },
    };
  }

  test.each([true, false])("a write whose answer is lost happens once (it had arrived: %s)", async (arrives) => {
    const { url, breaking } = await unreliable(await postgres.newDatabase());
    const store = await open(url);
    const [old, lease] = [freshLease(), { ...freshLease(), task_id: "a" }];
    const commit = /COMMIT\0/;
    const begun = await breaking(commit, arrives, () => store.begin("a", "run-a", started(), old));
    expect(await breaking(/UPDATE cbc_leases/, arrives, () => store.claim(lease, old.token))).toBe(true);
    const added = await breaking(commit, arrives, () => store.append(begun[0], [settled("failed")], lease.token));
    expect(await store.eventsAfter(0, 10)).toEqual([...begun, ...added]);
    expect([await store.countTasks(), await store.audit()]).toEqual([{ failed: 1 }, null]);
  });

  test("a process that freezes with the head's lock loses it", async () => {
    const url = await postgres.newDatabase();
    const store = await open(url);
    const frozen = connect(url, 0).transaction(LOCK_HEAD, async (sql) => {
      await sql("DELETE FROM cbc_store");
      await store.append(QUEUE, [paused()]);
    });
    await expect(frozen).rejects.toThrow("does not answer");
    expect(await store.head()).toBe(1);
  });

  test("a lease runs by the database's clock, whatever the machines' say", async () => {
    const store = await open(await postgres.newDatabase());
    const setClock = (hours) => vi.useFakeTimers({ toFake: ["Date"], now: vi.getRealSystemTime() + hours * 3_600_000 });
    setClock(-1);
    await store.begin("slow", "run-a", started(), { ...freshLease(), holder: "1-1@slow" });
    setClock(1);
    const lapsed = new Date(Date.now() - 1).toISOString();
    await store.begin("fast", "run-b", started(), { ...freshLease(), holder: "1-1@fast", expires_at: lapsed });
    expect(await claimTask(store, "slow")).toBeNull();
    setClock(-1);
    expect(await claimTask(store, "fast")).not.toBeNull();
  });
});
