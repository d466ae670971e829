import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { exitCodeOf } from "../../src/cli/exit-codes.js";
import { copyOf } from "../../src/core/ledger/mirror.js";
import * as cbc from "../../src/index.js";
import { runs } from "../../src/library/queries/queries.js";
import { freshLease } from "../../src/library/runs/lease.js";
import { openSharedStore } from "../../src/store/open.js";
import { openDatabase } from "../../src/store/sqlite/database.js";
import { openSqliteStore } from "../../src/store/sqlite/store.js";
import { freePort, hasPostgres, PASSWORD, query, startPostgres } from "../support/postgres.js";
import { scratchFolder } from "../support/project.js";
import { startServer, TOKEN } from "../support/server.js";
import { APPROVE, FIX, MISS, shellProject } from "../support/shell-project.js";
import { PERSON, paused, QUEUE, settled, spending, started } from "./facts.js";

const asIs = (text) => text;

describe.runIf(hasPostgres())("a mirror", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  /** The team's store, as a machine of its own sees it. */
  async function teamAt(url) {
    const home = scratchFolder();
    const options = { env: { ...process.env, CBC_HOME: home, CBC_STORE: url }, isolation: "off" };
    return { url, options, store: await openSharedStore(url, home, asIs) };
  }
  const newTeam = async () => teamAt(await postgres.newDatabase());

  function laptop({ url }) {
    const home = scratchFolder();
    const mirror = (more) => cbc.mirror({ env: { CBC_HOME: home }, to: url, ...more });
    return { home, store: openSqliteStore(home, asIs), mirror };
  }

  test("copies once, catches up, keeps two laptops' tasks apart, and verifies by the origin's hashes", async () => {
    const team = await newTeam();
    const [one, other] = [laptop(team), laptop(team)];
    const [kept, pruned] = [await one.store.putBlob("a log"), await one.store.putBlob("an old log")];
    const [run] = await one.store.begin("fix", "run-a", [...started(), spending(1, kept), spending(1, pruned)]);
    await one.store.removeBlob(pruned);
    await one.store.append(QUEUE, [paused()]);
    await other.store.begin("fix", "run-b", started("Another"));

    const twice = await Promise.all([one.mirror(), one.mirror()]);
    expect(twice.flatMap(({ tasks }) => tasks.filter(({ events }) => events > 0))).toMatchObject([
      { mirrored_as: "fix", events: 4 },
    ]);
    expect((await other.mirror()).tasks).toMatchObject([{ task_id: "fix", mirrored_as: "fix-2", events: 2 }]);
    const [last] = await one.store.append(run, [settled("completed")]);
    expect((await one.mirror()).tasks).toMatchObject([{ events: 1, blobs: 0 }]);
    expect((await one.mirror()).tasks).toEqual([]);

    const [original] = await one.store.listRuns({ limit: 1 });
    expect(await team.store.findRuns("run-a", 1)).toEqual([original]);
    expect(await cbc.status(team.options)).toMatchObject({
      queue: { state: "open" },
      counts: { completed: 1, running: 1 },
      abandoned: [],
    });
    expect(await team.store.getBlob(kept)).toBe("a log");
    expect(await cbc.verifyLedger({ ...team.options, contains: last.hash })).toMatchObject({ intact: true, events: 7 });

    // A store that was restored from a backup gets what it has lost.
    await query(team.url, "TRUNCATE cbc_events, cbc_runs, cbc_run_events, cbc_blobs");
    expect((await one.mirror()).tasks).toMatchObject([{ events: 5, blobs: 1 }]);
  });

  test("refuses a ledger that was tampered with, and a false copy shows", async () => {
    const team = await newTeam();
    const { home, store, mirror } = laptop(team);
    const [created] = await store.begin("fix", "run-a", started());
    openDatabase(join(home, "ledger.db")).script("UPDATE events SET body = replace(body, 'Fix', 'Bend')");
    await expect(mirror()).rejects.toThrow("not as it was signed");
    await expect(mirror({ id: "fix" })).rejects.toThrow("altered");
    expect(await team.store.head()).toBe(0);

    await team.store.receive([copyOf({ ...created, title: "Other" }, { machine: "laptop", checkpoint: null })]);
    expect((await cbc.verifyLedger(team.options)).first_break.problem).toContain("claims to be a copy");
  });

  test("leaves an open task to its origin, and one that the team has gone on with to the team", async () => {
    const team = await newTeam();
    const { store, mirror } = laptop(team);
    const lease = { ...freshLease(), task_id: "fix" };
    const [run] = await store.begin("fix", "run-a", started(), lease);
    expect(await mirror({ move: true })).toMatchObject({ moved: [], not_moved: ["fix"] });
    expect((await cbc.work({ ...team.options, once: true })).results).toEqual([]);
    const shown = { at_origin: true, controls: [], state_reason: expect.stringContaining("mirrored from") };
    expect(await cbc.show("fix", team.options)).toMatchObject(shown);
    expect(await team.store.claim(lease)).toBe(false);
    await expect(team.store.append(run, [settled("failed")])).rejects.toThrow("still has it");
    await expect(cbc.stopTask("fix", team.options)).rejects.toThrow("still has it");

    await store.append(run, [settled("failed")]);
    await store.release(lease);
    await mirror();
    await team.store.append(run, [{ type: "task_rejected", ...PERSON }]);
    await store.append(run, [{ type: "task_resumed", ...PERSON }]);
    expect(await mirror({ move: true })).toMatchObject({ tasks: [{ events: 0, left_out: 1 }], not_moved: ["fix"] });
    expect([await store.countTasks(), await team.store.countTasks()]).toEqual([{ queued: 1 }, { cancelled: 1 }]);
  });

  test("takes jobs whose homes are fresh but for one signing folder, under one trusted key", async () => {
    const team = await newTeam();
    const pattern = scratchFolder();
    const key = join(pattern, "team.pem");
    writeFileSync(key, (await cbc.ledgerKey({ env: { CBC_HOME: pattern } })).public_key);
    for (const run of ["run-a", "run-b"]) {
      const { home, store, mirror } = laptop(team);
      cpSync(join(pattern, "signing"), join(home, "signing"), { recursive: true });
      await store.begin("job", run, started());
      await mirror();
    }
    expect(await cbc.verifyLedger({ ...team.options, key })).toMatchObject({ intact: true, signers: [{ events: 4 }] });
  });

  test("gives a moved task to one store only", async () => {
    const [team, second] = [await newTeam(), await newTeam()];
    const { store, mirror } = laptop(team);
    await store.begin("fix", "run-a", [...started(), settled("waiting_human")]);
    await mirror({ move: true });
    await mirror({ to: second.url, move: true });
    const rows = await Promise.all([store, team.store, second.store].map((own) => own.findRuns("fix", 1)));
    expect(rows.flat().map(({ state, at_origin }) => [state, at_origin])).toEqual([
      ["cancelled", undefined],
      ["waiting_human", undefined],
      ["waiting_human", true],
    ]);
  });

  test("moves a queue from SQLite, to be worked on and approved there", async () => {
    const team = await newTeam();
    const project = shellProject({ policy: { protected_paths: ["add.sh"] } });
    await project.submit(FIX, APPROVE, { allowProtected: true });
    const [held] = await project.drain();
    expect(held.state).toBe("waiting_human");
    const waiting = await project.submit(MISS, null, { retryBudget: 1, allowProtected: true });

    project.env.CBC_STORE = team.url;
    const { code, stdout, stderr } = await project.cli(["ledger", "mirror", "--move"]);
    expect([code, stderr]).toEqual([0, ""]);
    expect(stdout).toContain(`${waiting.task_id} was handed over`);
    expect(stdout).not.toContain(PASSWORD);

    expect(await cbc.approve(held.run_id, project.options)).toMatchObject({ state: "completed" });
    expect(await project.drain()).toMatchObject([{ run_id: waiting.run_id, verification: { status: "FALSIFIED" } }]);
    expect((await cbc.verifyLedger(project.options)).first_break).toBeNull();
    const local = { ...project.options, env: { ...project.env, CBC_STORE: "sqlite" } };
    expect((await cbc.status(local)).counts).toEqual({ cancelled: 2 });
    expect((await cbc.verifyLedger(local)).first_break).toBeNull();
  });

  test("after each run, hands the remediation to another machine; a store that is down is only a notice", async () => {
    const team = await newTeam();
    const project = shellProject({ remediate: true, mirror: team.url, gearbox: { candidates: 2 } });
    const notices = [];
    const solve = (goal) =>
      cbc.solve(goal, {
        ...project.crew(`if [ $CBC_LANE = 2 ]; then ${FIX}; else ${MISS}; fi`, APPROVE),
        retryBudget: 1,
        onNotice: (notice) => notice.includes("no isolation") || notices.push(notice),
      });

    project.env.CBC_MIRROR = team.url.replace(postgres.port, await freePort());
    const first = await solve("Fix addition");
    expect(notices.splice(0)).toEqual([expect.stringMatching(/^Not mirrored: .* does not answer/)]);
    await cbc.reject(first.task_id, { ...project.options, env: { ...project.env, CBC_MIRROR: "off" } });
    delete project.env.CBC_MIRROR;
    const second = await solve("Fix it again");
    expect(notices).toEqual([expect.stringContaining(`remediation of ${second.task_id} is queued in`)]);
    expect([first, second].map(exitCodeOf)).toEqual([1, 1]);
    expect(await project.drain()).toEqual([]);
    expect((await cbc.show(first.run_id, team.options)).verification).toEqual(first.verification);

    const { results } = await cbc.work({ ...team.options, config: project.options.config, once: true });
    expect(results).toMatchObject([{ task_id: second.task_id, remediation: "delivered" }]);
    expect((await cbc.verifyLedger(team.options)).first_break).toBeNull();
  });

  test("is made on request, of one task, and only to the configured store", async () => {
    const team = await newTeam();
    const project = shellProject();
    const [asked] = [await project.submit(FIX), await project.submit(FIX)];
    const env = { ...project.env, CBC_API_TOKEN: TOKEN };
    const server = await startServer(project, { env, work: false });
    try {
      const path = `/runs/${asked.run_id}/mirror`;
      expect((await server.post(path)).status).toBe(409);
      project.beside("config.yaml", { mirror: team.url });
      expect((await server.post(path, { to: postgres.url })).status).toBe(400);
      expect(await server.post(path)).toMatchObject({ status: 200, body: { tasks: [{ task_id: asked.task_id }] } });
      expect((await runs(team.options)).map(({ run_id }) => run_id)).toEqual([asked.run_id]);
    } finally {
      await server.stop();
    }
  });

  test("a team's server shows the mirrored tasks of the addresses that it lists", async () => {
    const team = await newTeam();
    const runs = [];
    for (const name of ["shop", "payroll"]) {
      const project = shellProject({ mirror: team.url, reviewer: "none" });
      project.git("remote", "add", "origin", `git@example.invalid:acme/${name}.git`);
      runs.push(await project.judge({ "README.md": "Read me\n" }, { config: project.options.config }));
      await cbc.mirror(project.options);
    }
    const env = { ...team.options.env, CBC_API_TOKEN: TOKEN };
    const server = await startServer(team, { env, work: false, repositories: ["https://example.invalid/acme/shop"] });
    const { body } = await server.get("/runs").finally(server.stop);
    expect(body.runs).toMatchObject([{ run_id: runs[0].run_id }]);
  });
});
