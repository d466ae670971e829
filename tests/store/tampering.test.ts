import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { beforeAll, describe, expect, test } from "vitest";
import { canonicalJson } from "../../src/core/ledger/chain.js";
import { attestation, events, exportLedger, ledgerKey, rekeyLedger, verifyLedger } from "../../src/index.js";
import { SigningFolder } from "../../src/store/signing-folder.js";
import { openDatabase } from "../../src/store/sqlite/database.js";
import { insertEvents } from "../../src/store/sqlite/events.js";
import { openSqliteStore } from "../../src/store/sqlite/store.js";
import { sha256 } from "../../src/system/files.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { makeProject, scratchFolder } from "../support/project.js";

const QUEUE = { task_id: "", run_id: "" };
const DATABASE = ["ledger.db", "ledger.db-wal", "ledger.db-shm"];
const NOTE = { type: "queue_paused", by: "someone", reason: "a line\u2028separator" };

const project = makeProject({ "a.txt": "a\n", "check.sh": "echo checking\n" });
let all, end, runId;

beforeAll(async () => {
  runId = (await project.judge({ "a.txt": "b\n" }, { checks: ["sh check.sh"] })).run_id;
  all = await events(0, { env: project.env });
  end = all.length;
  openDatabase(join(project.env.CBC_HOME, "ledger.db")).script("PRAGMA wal_checkpoint(TRUNCATE)");
});

/** A copy of a store that holds one real run. */
function copy() {
  const home = scratchFolder();
  for (const name of ["ledger.db", "blobs", "signing", "runs"])
    cpSync(join(project.env.CBC_HOME, name), join(home, name), { recursive: true });
  const env = { CBC_HOME: home };
  const inDatabase = (work) => {
    const database = openDatabase(join(home, "ledger.db"));
    work(database);
    database.close();
  };
  return {
    home,
    env,
    inDatabase,
    sql: (script) => inDatabase((database) => database.script(script)),
    remove: (path) => rmSync(join(home, path), { recursive: true, force: true }),
    verify: (options) => verifyLedger({ env, ...options }),
    async append(...facts) {
      const store = openSqliteStore(home, (text) => text);
      await store.append(QUEUE, facts);
      await store.close();
    },
  };
}

/** The events with another time on those from `from` to `through`, whose hashes and links are made again. */
function rewritten(from, through = end) {
  const chain = [];
  for (const event of all) {
    const link = chain.at(-1)?.hash ?? null;
    const body = { ...event, hash: undefined, at: "2020-01-01T00:00:00.000Z", prev_hash: link, prev_task_hash: link };
    chain.push(event.seq < from || event.seq > through ? event : { ...body, hash: sha256(canonicalJson(body)) });
  }
  return chain;
}

const rewrite = (store, ...range) =>
  store.inDatabase((database) => {
    for (const { hash, ...body } of rewritten(...range))
      database.run("UPDATE events SET hash = ?, body = ? WHERE seq = ?", hash, canonicalJson(body), body.seq);
  });

const firstOf = (type) => all.find((event) => event.type === type);
const blobPath = (id) => join("blobs", id.slice(0, 2), id.slice(2));
const sql = (script) => (store) => store.sql(script);

test("an honest store is intact, and says what is left open", async () => {
  const store = copy();
  expect(await store.verify()).toMatchObject({
    intact: true,
    events: end,
    first_break: null,
    signed: { pinned: false, hash: all.at(-1).hash },
    not_shown: [expect.stringContaining("Who signed it")],
  });
  const key = project.beside("key.pem", (await ledgerKey(store)).public_key);
  expect(await store.verify({ key })).toMatchObject({ intact: true, not_shown: [] });
  expect(await verifyLedger({ env: { CBC_HOME: scratchFolder() } })).toMatchObject({ intact: true, events: 0 });
});

test.each([
  ["an edited event", sql('UPDATE events SET body = replace(body, \'"at":"2\', \'"at":"1\') WHERE seq = 4'), () => 4],
  ["a garbled event", sql("UPDATE events SET body = '{' WHERE seq = 3"), () => 3],
  ["an edit with its hash made again", (store) => rewrite(store, 3, 3), () => 3],
  ["a dropped event", sql("DELETE FROM events WHERE seq = 2"), () => 2],
  [
    "two swapped events",
    sql("UPDATE events SET seq = seq - 7 WHERE seq IN (3, 4); UPDATE events SET seq = -seq WHERE seq < 0"),
    () => 3,
  ],
  [
    "an event put before the first",
    sql("INSERT INTO events SELECT -1, task_id, run_id, hash, body FROM events LIMIT 1"),
    () => 1,
  ],
  [
    "an event added at the end",
    (store) => store.inDatabase((database) => insertEvents(database, "", [{ ...NOTE, run_id: "" }])),
    () => end + 1,
  ],
  [
    "an added event that makes no sense",
    (store) =>
      store.inDatabase((database) => {
        const body = canonicalJson({ seq: end + 1, prev_hash: all.at(-1).hash, contract: null });
        database.run("INSERT INTO events VALUES (?, 'x', 'x', ?, ?)", end + 1, sha256(body), body);
      }),
    () => end + 1,
  ],
  ["a cut tail", sql("DELETE FROM events WHERE seq > 5"), () => 6],
  ["the last event cut", (store) => store.sql(`DELETE FROM events WHERE seq = ${end}`), () => end],
  ["an emptied database", sql("DELETE FROM events; DELETE FROM runs; DELETE FROM signing"), () => 1],
  ["a deleted database", (store) => DATABASE.forEach(store.remove), () => 1],
  ["a deleted database and key", (store) => [...DATABASE, "signing"].forEach(store.remove), () => 1],
  ["a chain rewritten from the start", (store) => rewrite(store, 1), () => 1],
  ["a chain rewritten from the middle", (store) => rewrite(store, 5), () => 5],
  ["deleted checkpoints", (store) => store.remove("signing/checkpoints"), () => 1],
  ["a deleted key", (store) => store.remove("signing/key.pem"), () => 1],
  ["a deleted signing folder", (store) => store.remove("signing"), () => 1],
  [
    "a cut tail under an edited head",
    (store) => {
      store.sql("DELETE FROM events WHERE seq > 5");
      const head = { ...new SigningFolder(store.home).head(), last: { seq: 5, hash: all[4].hash } };
      writeFileSync(join(store.home, "signing/checkpoints"), JSON.stringify(head));
    },
    () => 1,
  ],
  [
    "a changed log",
    ({ home }) => writeFileSync(join(home, blobPath(firstOf("check_finished").log)), "fine"),
    () => firstOf("check_finished").seq,
  ],
  [
    "a missing patch",
    (store) => store.remove(blobPath(firstOf("candidate_committed").patch)),
    () => firstOf("candidate_committed").seq,
  ],
  ["an event filed under another task", sql("UPDATE events SET task_id = 'other' WHERE seq = 4"), () => 4],
  [
    "a changed verdict in the list of runs",
    sql("UPDATE runs SET row = json_set(row, '$.verdict', 'TIMED_OUT')"),
    () => 2,
  ],
  ["a run hidden from the list", sql("DELETE FROM runs"), () => 2],
  [
    "an invented run",
    sql("INSERT INTO runs (seq, latest, row) SELECT 7, 1, json_set(row, '$.run_id', 'x', '$.task_id', 'x') FROM runs"),
    () => 7,
  ],
  ["a changed tally", sql("UPDATE tallies SET amount = amount + 1"), () => 1],
  ["a changed count", sql("DELETE FROM task_counts"), () => 1],
])("%s is found, and no later append hides it", async (_, tamper, seq) => {
  const store = copy();
  tamper(store);
  expect(await store.verify()).toMatchObject({ intact: false, first_break: { seq: seq() } });
  await store.append(NOTE);
  await store.append(...Array(end).fill(NOTE));
  expect(await store.verify()).toMatchObject({ intact: false, first_break: { seq: seq() } });
});

test("a run whose record was rewritten is not attested", async () => {
  const store = copy();
  await store.append(NOTE);
  rewrite(store, 3);
  await expect(attestation(runId, store)).rejects.toThrow("not as it was signed");
});

test("a log may be missing only once a later event says that it was pruned", async () => {
  const store = copy();
  const { log } = firstOf("check_finished");
  const { seq } = all.findLast((event) => event.log === log);
  const pruned = (through_seq) => store.append({ type: "logs_pruned", by: "gc", reason: "", through_seq });
  store.remove(blobPath(log));
  await pruned(seq - 1);
  expect((await store.verify()).first_break).toMatchObject({ seq, problem: expect.stringContaining("missing") });
  await pruned(end);
  expect((await store.verify()).intact).toBe(true);
  store.remove(blobPath(firstOf("candidate_committed").patch));
  expect((await store.verify()).intact).toBe(false);
});

test("a store with every trace of its key removed is broken, and no append signs it again", async () => {
  const store = copy();
  store.remove("signing");
  store.sql("DELETE FROM signing");
  expect(await store.verify()).toMatchObject({ intact: false, first_break: { seq: 1 } });
  await store.append(NOTE);
  expect((await store.verify()).intact).toBe(false);
});

test("a new key fixes a store, except for whoever pinned the old one or knows a lost event", async () => {
  const store = copy();
  const key = project.beside("old.pem", (await ledgerKey(store)).public_key);
  await store.append(NOTE);
  const [{ hash }] = await events(end, store);
  store.sql(`DELETE FROM events WHERE seq > ${end}`);
  await rekeyLedger(store);
  expect((await store.verify()).intact).toBe(true);
  expect((await store.verify({ key })).intact).toBe(false);
  expect((await store.verify({ contains: hash })).intact).toBe(false);
});

test("a new key also fixes the list of runs, and a missing table is a break", async () => {
  const store = copy();
  store.sql(`DELETE FROM events WHERE seq > ${end - 3}`);
  await rekeyLedger(store);
  expect((await store.verify()).intact).toBe(true);
  store.sql("DROP TABLE runs");
  expect(await store.verify()).toMatchObject({
    intact: false,
    first_break: { problem: expect.stringContaining("damaged") },
  });
});

test.each(["before", "after"])("a writer that dies just %s its commit raises no alarm", async (moment) => {
  const store = copy();
  store.inDatabase((database) => {
    database.script("BEGIN IMMEDIATE");
    const added = insertEvents(database, "", Array(3).fill({ ...NOTE, run_id: "" }));
    new SigningFolder(store.home).advance(
      { seq: end, hash: all.at(-1).hash },
      added.map(({ seq, hash }) => ({ seq, hash })),
    );
    database.script(moment === "before" ? "ROLLBACK" : "COMMIT");
  });
  expect((await store.verify()).intact).toBe(true);
  await store.append(NOTE);
  expect(await store.verify()).toMatchObject({ intact: true, events: end + (moment === "before" ? 1 : 4) });
});

test("writers that race and are killed raise no alarm, then or meanwhile", async () => {
  const folder = scratchFolder();
  const [home, outfile] = [join(folder, "store"), join(folder, "appender.mjs")];
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(folder, "node_modules"));
  const entryPoints = [join(import.meta.dirname, "appender.ts")];
  buildSync({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
  const verify = () => verifyLedger({ env: { CBC_HOME: home } });

  for (let round = 0; round < 3; round++) {
    const writers = [1, 2, 3].map(() =>
      spawn(process.execPath, [outfile, home], { stdio: ["ignore", "pipe", "inherit"] }),
    );
    try {
      await Promise.all(writers.map(({ stdout }) => once(stdout, "data")));
      for (const writer of writers) {
        expect((await verify()).first_break).toBeNull();
        writer.kill("SIGKILL");
        await once(writer, "exit");
      }
    } finally {
      for (const writer of writers) writer.kill("SIGKILL");
    }
  }
  expect(await verify()).toMatchObject({ intact: true, signed: { pinned: false } });
});

describe("an export", () => {
  const lines = [];
  let key;
  const verify = (own, options) =>
    verifyLedger({ file: project.beside("export.jsonl", own.join("")), env: {}, ...options });

  beforeAll(async () => {
    const store = copy();
    await store.append(NOTE);
    await exportLedger((line) => lines.push(line), store);
    key = project.beside("export.pem", (await ledgerKey(store)).public_key);
  });

  test("verifies with the public key alone", async () => {
    expect(await verify(lines, { key })).toMatchObject({ intact: true, events: end + 1, signed: { pinned: true } });
  });

  test.each([
    ["an edited line", () => lines.with(3, lines[3].replace('"at":"2', '"at":"1')), 3],
    ["a dropped line", () => lines.toSpliced(4, 1), 4],
    ["a repeated line", () => lines.toSpliced(4, 0, lines[4]), 5],
    ["half a line", () => [...lines.slice(0, 5), lines[5].slice(0, 30)], 5],
    ["a cut tail", () => lines.slice(0, 6), 6],
    ["no head", () => lines.slice(1), 1],
    ["nothing", () => [], 1],
    ["a rewritten chain", () => [lines[0], ...rewritten(1).map((event) => `${JSON.stringify(event)}\n`)], 1],
  ])("with %s is broken", async (_, edit, seq) => {
    expect(await verify(edit())).toMatchObject({ intact: false, first_break: { seq } });
  });

  test("that a forger signed anew passes only while no key is pinned, and says so", async () => {
    const [store, forged] = [copy(), []];
    rewrite(store, 1);
    await rekeyLedger(store);
    await exportLedger((line) => forged.push(line), store);
    expect((await verify(forged)).not_shown[0]).toContain("a forger could");
    expect((await verify(forged, { key })).intact).toBe(false);
  });

  test("goes through the command line", async () => {
    const { stdout } = await project.cli(["ledger", "export"]);
    const whole = await project.cli(["ledger", "verify", project.beside("whole.jsonl", stdout), "--key", key]);
    const cut = await project.cli(["ledger", "verify", project.beside("cut.jsonl", stdout.replace(/.*\n$/, ""))]);
    expect([whole.code, cut.code]).toEqual([0, 1]);
    expect(cut.stdout).toContain(`broken at event ${end}: it is missing`);
  });
});
