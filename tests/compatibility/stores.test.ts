// write-store.js makes these archives. None is ever changed or removed.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import * as cbc from "../../src/index.js";
import { hasPostgres, query, startPostgres } from "../support/postgres.js";
import { scratchFolder, startCli } from "../support/project.js";

const STORES = fileURLToPath(new URL("stores", import.meta.url));
const INTACT = { intact: true, first_break: null };

describe.each(readdirSync(STORES))("what was stored in %s", (archive) => {
  function unpacked() {
    const folder = scratchFolder();
    execFileSync("tar", ["--no-same-owner", "-xzf", join(STORES, archive)], { cwd: folder });
    const read = (name) => readFileSync(join(folder, name), "utf8");
    const env = { ...process.env, CBC_HOME: join(folder, "store") };
    return { folder, read, env, runs: JSON.parse(read("runs.json")) };
  }

  const withAnyNewControls = (result) => ({ ...result, controls: expect.arrayContaining(result.controls) });

  async function expectWhole(runs, options, comparable = withAnyNewControls) {
    expect(await cbc.verifyLedger(options)).toMatchObject(INTACT);
    expect((await cbc.status(options)).tasks.map(({ run_id }) => run_id).sort()).toEqual(
      runs.map(({ result }) => result.run_id).sort(),
    );
    for (const { result, patch } of runs) {
      expect(await cbc.show(result.run_id, options)).toMatchObject(comparable(result));
      expect(result.tree ? String(await cbc.diff(result.run_id, options)) : null).toBe(patch);
    }
    await cbc.pause(options);
    expect(await cbc.verifyLedger(options)).toMatchObject(INTACT);
  }

  test("opens whole in SQLite, verifies, and can be added to", async () => {
    const { env, runs } = unpacked();
    expect(new Set(runs.map(({ result }) => result.state)).size).toBeGreaterThanOrEqual(4);
    await expectWhole(runs, { env });
  });

  test("has a waiting and a queued task that both finish, in a checkout that has moved since", async () => {
    const { folder, env, runs } = unpacked();
    const cli = (...args) => startCli([...args, "--json"], { cwd: join(folder, "project"), env }).finished;
    const [waiting, queued] = ["waiting_human", "queued"].map(
      (state) => runs.find(({ result }) => result.state === state).result.run_id,
    );
    expect((await cli("approve", waiting)).json()).toMatchObject({ state: "completed" });
    await cli("run", "--once");
    expect((await cli("approve", queued)).json()).toMatchObject({
      state: "completed",
      delivery: { branch: expect.any(String) },
    });
    expect(await cbc.verifyLedger({ env })).toMatchObject(INTACT);
  });

  test("has an export, a run's ledger and an attestation that verify with no store", async () => {
    const { folder, runs } = unpacked();
    const { run_id, delivery } = runs.find(({ result }) => result.delivery).result;
    const fileOf = (name) => join(folder, "store/runs", run_id, name);
    expect(await cbc.verifyLedger({ file: join(folder, "export.jsonl") })).toMatchObject(INTACT);
    expect(await cbc.reviewArtifact(fileOf("run_ledger.json"))).toMatchObject({ run_id, state: "completed" });
    const place = { repository: join(folder, "project"), commit: delivery.branch };
    expect(await cbc.verifyAttestation(fileOf("attestation.json"), place)).toMatchObject({ valid: true });
  });

  let postgres;
  afterAll(() => postgres?.stop());
  test.runIf(hasPostgres())("opens whole in Postgres too", async () => {
    const { env, runs, read } = unpacked();
    postgres = await startPostgres();
    await query(postgres.url, read("postgres.sql"));
    // A mirrored task that its origin still owns offers no controls.
    await expectWhole(runs, { env: { ...env, CBC_STORE: postgres.url } }, ({ run_id, state, tree, verification }) => ({
      run_id,
      state,
      tree,
      verification,
    }));
  });
});
