import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { redactor } from "../../src/core/secrets/redact.js";
import { verifyLedger } from "../../src/index.js";
import { openDatabase } from "../../src/store/sqlite/database.js";
import { openSqliteStore } from "../../src/store/sqlite/store.js";
import { scratchFolder } from "../support/project.js";

const note = (reason) => ({ type: "run_interrupted", reason });

async function filledStore() {
  const home = scratchFolder();
  const store = openSqliteStore(home, redactor(["hunter2-secret"]));
  await store.begin("a", "run-a", [note("one")]);
  await store.begin("a", "run-b", [note("two")]);
  await store.append({ task_id: "a", run_id: "run-a" }, [note("three hunter2-secret"), note("four")]);
  return {
    home,
    store,
    database: openDatabase(join(home, "ledger.db")),
    verify: () => verifyLedger({ env: { CBC_HOME: home } }),
  };
}

test("each event links to the one before it, and to the last of its task", async () => {
  const { store, database, verify } = await filledStore();
  const [one, two, three] = await store.eventsAfter(0, 10);
  expect(two).toMatchObject({ seq: 2, task_id: "a-2", prev_hash: one.hash, prev_task_hash: null });
  expect(three).toMatchObject({ prev_hash: two.hash, prev_task_hash: one.hash, reason: "three [redacted]" });
  expect(await verify()).toMatchObject({ intact: true, events: 4, first_break: null });
  expect(database.all("PRAGMA journal_mode")[0].journal_mode).toBe("wal");
});

test("an append is whole or absent, and can insist on what came before", async () => {
  const { store } = await filledStore();
  const run = { task_id: "a", run_id: "run-a" };
  await expect(store.append(run, [note("five"), { type: "no_such_event" }])).rejects.toThrow();
  await expect(store.append(run, [note("five")], "a stale hash")).rejects.toThrow("another process");
  expect(await store.eventsAfter(4, 10)).toEqual([]);
});

test("a blob has its secrets hidden, and is refused once changed", async () => {
  const { store, home } = await filledStore();
  const id = await store.putBlob("key hunter2-secret");
  expect(await store.getBlob(id)).toBe("key [redacted]");
  writeFileSync(join(home, "blobs", id.slice(0, 2), id.slice(2)), "other");
  await expect(store.getBlob(id)).rejects.toThrow("was changed");
});

test.each([
  [999, "newer version"],
  [2, "unreleased version"],
])("a store of format %i is refused, untouched", async (version, problem) => {
  const { store, database, home, verify } = await filledStore();
  await store.close();
  database.script(`PRAGMA user_version = ${version}`);
  database.close();
  const before = readFileSync(join(home, "ledger.db"));
  await expect(verify()).rejects.toThrow(problem);
  expect(readFileSync(join(home, "ledger.db")).equals(before)).toBe(true);
});
