import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import * as cbc from "../../src/index.js";
import { openSharedStore } from "../../src/store/open.js";
import { hasPostgres, query, startPostgres } from "../support/postgres.js";
import { scratchFolder } from "../support/project.js";
import { FIX, shellProject } from "../support/shell-project.js";
import { paused, QUEUE, queued, settled, started } from "./facts.js";

const EMPTY =
  "TRUNCATE cbc_events, cbc_runs, cbc_run_events, cbc_remediations, cbc_task_counts, cbc_tallies, cbc_blobs";

describe.runIf(hasPostgres())("a team's ledger", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  async function machine() {
    const home = scratchFolder();
    const options = { env: { CBC_HOME: home, CBC_STORE: postgres.url } };
    const store = await openSharedStore(postgres.url, home, (text) => text);
    return {
      store,
      options,
      file: (name, text) => (writeFileSync(join(home, name), text), join(home, name)),
      pem: (await cbc.ledgerKey(options)).public_key,
      verify: (more) => cbc.verifyLedger({ ...options, ...more }),
      async exported() {
        const lines = [];
        await cbc.exportLedger((line) => lines.push(line), options);
        return lines;
      },
    };
  }
  const sql = (text) => query(postgres.url, text);

  /** Events 1, 2 and 5 are one machine's, and 3 and 4 the other's. */
  async function record(one, other, title = "Fix it") {
    await sql(EMPTY);
    const [run] = await one.store.begin("a", "run-a", started(title));
    await other.store.append(run, [
      settled("failed"),
      queued("run-b", "remediation", await one.store.putBlob("order")),
    ]);
    await one.store.append(QUEUE, [paused()]);
  }

  async function team() {
    const [one, other] = [await machine(), await machine()];
    await record(one, other);
    return { one, other, keys: one.file("team.pem", one.pem + other.pem) };
  }

  test("verifies on any machine, and says who signed and what is left open", async () => {
    const { one, keys } = await team();
    const report = await (await machine()).verify();
    expect(report).toMatchObject({ intact: true, events: 5, signers: [{ events: 3 }, { events: 2 }] });
    expect(report.not_shown).toEqual([expect.stringContaining("Whose keys"), expect.stringContaining("after event 0")]);
    expect(await one.verify({ key: keys })).toMatchObject({
      signed: { pinned: true },
      not_shown: [expect.stringContaining("after event 5")],
    });
  });

  test.each([
    ["an edited event", "UPDATE cbc_events SET body = replace(body, 'failed', 'completed') WHERE seq = 3", 3, "hash"],
    ["a dropped event", "DELETE FROM cbc_events WHERE seq = 3", 3, "missing"],
    ["a cut tail", "DELETE FROM cbc_events WHERE seq = 5; DELETE FROM cbc_run_events WHERE seq = 5", 5, "saw 5 events"],
    ["an emptied store", EMPTY, 1, "saw 5 events"],
    [
      "a signature of another event",
      "UPDATE cbc_events SET checkpoint = (SELECT checkpoint FROM cbc_events WHERE seq = 1) WHERE seq = 2",
      2,
      "signed",
    ],
    ["no signature", "UPDATE cbc_events SET checkpoint = '' WHERE seq = 4", 4, "signed"],
    ["an event under another task", "UPDATE cbc_events SET task_id = 'b' WHERE seq = 4", 4, "filed"],
    ["a changed blob", "UPDATE cbc_blobs SET content = 'other'", 4, "was changed"],
    ["a changed column", "UPDATE cbc_runs SET verdict = 'VERIFIED' WHERE seq = 2", 2, "list of runs"],
    ["a changed summary", "UPDATE cbc_runs SET summary = replace(summary, 'queued', 'failed')", 4, "list of runs"],
    ["a changed remediation", "UPDATE cbc_remediations SET outcome = 'delivered'", 4, "list of runs"],
    ["a changed list of events", "UPDATE cbc_run_events SET type = 'approval_granted' WHERE seq = 3", 3, "filed"],
    [
      "an invented remediation",
      "INSERT INTO cbc_remediations VALUES (9, 'r', 't', NULL, 'held', 0, now())",
      9,
      "no event",
    ],
    ["a changed total", "UPDATE cbc_tallies SET amount = 0", 1, "total of runs"],
  ])("shows %s", async (_, tampering, seq, words) => {
    const { one } = await team();
    await sql(tampering);
    expect((await one.verify()).first_break).toEqual({ seq, problem: expect.stringContaining(words) });
  });

  test("shows a rewrite under another key, however much is added after it, until it is accepted", async () => {
    const { one, other, keys } = await team();
    const [reader, forger] = [await machine(), await machine()];
    await reader.verify();
    await record(forger, forger, "Forged");
    await one.store.append(QUEUE, [paused()]);

    const rewritten = { seq: 1, problem: expect.stringContaining("not those that this machine saw") };
    for (const witness of [one, other, reader]) expect((await witness.verify()).first_break).toEqual(rewritten);
    const newcomer = await machine();
    expect((await newcomer.verify({ key: keys })).first_break.problem).toContain("not a trusted one");
    const file = one.file("export.jsonl", (await one.exported()).join(""));
    expect((await cbc.verifyLedger({ file })).first_break.problem).toContain("no signed head");

    await cbc.rekeyLedger(one.options);
    expect((await one.verify()).intact).toBe(true);
  });

  test("shows an event by a stranger where the team's keys are named", async () => {
    const { one, other } = await team();
    const config = one.file("config.yaml", `trusted_keys: ${one.file("others.pem", other.pem)}`);
    expect((await one.verify({ config })).intact).toBe(true);
    await (await machine()).store.append(QUEUE, [paused()]);
    expect((await one.verify({ config })).first_break).toEqual({
      seq: 6,
      problem: expect.stringContaining("not a trusted"),
    });
  });

  test("takes a retired key's word up to its last event, and no further", async () => {
    const { one, other } = await team();
    const trusting = (text) => ({ config: one.file("config.yaml", `trusted_keys: ${one.file("team.pem", text)}`) });
    const retired = `# A laptop\r\nRetired after event 5\r\n${other.pem}`;
    expect((await one.verify(trusting(retired))).intact).toBe(true);
    await other.store.append(QUEUE, [paused()]);
    for (const text of [retired, retired + other.pem, other.pem + retired])
      expect((await one.verify(trusting(text))).first_break).toEqual({
        seq: 6,
        problem: expect.stringContaining("retired after event 5"),
      });
    for (const text of [`retired after 5\n${other.pem}`, `${other.pem}retired after event 5\n`])
      await expect(one.verify(trusting(text))).rejects.toThrow("is not understood");
  });

  test("is exported whole, and a cut export shows", async () => {
    const { one, keys } = await team();
    const lines = await one.exported();
    const verify = (kept, key) => cbc.verifyLedger({ file: one.file("export.jsonl", kept.join("")), key });
    expect(await verify(lines, keys)).toMatchObject({ intact: true, events: 5 });
    expect((await verify(lines.slice(0, -1), keys)).first_break.seq).toBe(5);
    expect((await verify(lines, one.file("one.pem", one.pem))).first_break.seq).toBe(3);
  });

  test("has another machine's verdict attested only by one that trusts its key", async () => {
    const here = await machine();
    await sql(EMPTY);
    const project = shellProject({ store: postgres.url });
    const { run_id, artifacts } = await cbc.solve("Fix addition", { ...project.crew(FIX), reviewer: "none" });
    expect(readFileSync(artifacts.attestation, "utf8")).toContain("payload");

    await expect(cbc.attestation(run_id, here.options)).rejects.toMatchObject({
      hint: expect.stringContaining("trusted_keys"),
    });
    const trusting = (pem) => ({
      ...here.options,
      config: here.file("config.yaml", `trusted_keys: ${here.file("team.pem", pem)}`),
    });
    await expect(cbc.attestation(run_id, trusting(here.pem))).rejects.toThrow("not as it was signed");
    expect(await cbc.attestation(run_id, trusting((await cbc.ledgerKey(project.options)).public_key))).toHaveProperty(
      "signatures",
    );
  });
});
