import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import * as cbc from "../../src/index.js";
import { runs } from "../../src/library/queries/queries.js";
import { canIsolate, has } from "../support/needs.js";
import { startCli } from "../support/project.js";
import { APPROVE, FIX, MISS } from "../support/shell-project.js";
import { forgeContract } from "./contract.js";
import { GITEA, startGitea } from "./gitea-server.js";
import { hostedProject, isOver } from "./hosted-project.js";

describe.runIf(has(GITEA))("Gitea", () => {
  let server;
  beforeAll(async () => {
    server = await startGitea();
  });
  afterEach(() => {
    server.front.intercept = null;
  });
  afterAll(() => server?.stop());

  forgeContract(() => server, { isReal: true });

  test.runIf(has("git-lfs"))(
    "a git-lfs file is pushed with its object, and uncommitted work is not pushed",
    async () => {
      const files = { ".gitattributes": "*.dat filter=lfs diff=lfs merge=lfs -text\n" };
      const project = await hostedProject(server, { delivery: "pull-request", files });
      project.write({ "draft.txt": "private\n" });
      const { delivery } = await project.solve(`${FIX}; echo table > sums.dat`);
      const [branch] = (await project.remoteBranches()).filter((name) => name !== "main");

      project.git("lfs", "install", "--local");
      await project.online("fetch", "--quiet", "origin");
      await project.online("checkout", "--quiet", branch);
      expect(project.git("rev-parse", "HEAD")).toBe(delivery.commit);
      expect(project.git("diff", "--name-only", "main", branch)).toBe("add.sh\nsums.dat");
      expect([project.git("show", "HEAD:sums.dat"), project.read("sums.dat")]).toEqual([
        expect.stringMatching(/^version https/),
        "table\n",
      ]);
    },
  );

  test("a run that fails is remediated, verified, offered and merged, with nobody involved", async () => {
    const isolation = canIsolate ? "required" : "off";
    const forge = { merge_without_isolation: !canIsolate };
    const project = await hostedProject(server, { remediate: true, gearbox: { candidates: 1 }, forge });
    const { hosted, options } = project;
    await expect(project.online("push", "origin", `${project.commit()}:main`)).rejects.toThrow(/protected/i);
    project.git("reset", "--hard", "origin/main");

    const agentCommand = `env; if grep -qF '*' add.sh; then ${FIX}; else ${MISS}; fi`;
    const task = await cbc.submit({
      ...options,
      goal: "Fix addition",
      agentCommand,
      reviewerCommand: APPROVE,
      retryBudget: 1,
    });
    const [failed, armed] = await project.drain({ isolation });
    expect(failed.verification.status).toBe("FALSIFIED");
    expect(armed).toMatchObject({
      cause: "remediation",
      state: "waiting_capacity",
      isolated: canIsolate,
      pull_request: { auto_merge: true },
    });

    const [pull] = await hosted.pulls();
    expect(pull).toMatchObject({ state: "open", head: armed.delivery.commit, title: "Fix addition" });
    expect(pull.body).toMatch(/VERIFIED[^]*Risk: medium[^]*Not checked/);
    await hosted.report(pull.head, "success");
    const merged = await project.workUntil(task, isOver);
    expect(merged).toMatchObject({
      state: "completed",
      remediation: "delivered",
      pull_request: { state: "merged", merged_as_verified: true },
    });
    expect(await project.onMain("log", "-1", "--format=%T %b", "origin/main")).toMatch(
      new RegExp(`^${armed.tree} [^]*Cbc-Ledger-Head`),
    );

    const attestation = project.beside("attestation.json", /```json\n(.*)/.exec(pull.body)[1]);
    expect(await cbc.verifyAttestation(attestation, { ...options, commit: "origin/main" })).toMatchObject({
      valid: true,
      verdict: "VERIFIED",
    });
    const stored = readdirSync(project.env.CBC_HOME, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    expect(
      stored.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(server.token)),
    ).toEqual([]);
    expect(JSON.stringify(await cbc.logs(armed.run_id, options))).toMatch(/^(?!.*CBC_FORGE_TOKEN).*CBC_ROLE/);
    expect(project.branches()).toEqual([]);
  });

  test("a task that builds on another is stacked on its pull request, and moves to main once that is squashed", async () => {
    const project = await hostedProject(server);
    const { hosted, forge } = project;
    const first = await project.submit(FIX, APPROVE);
    const second = await project.submit("echo first > notes.txt", APPROVE, { intent: "change", after: first.task_id });
    const stacked = await project.workUntil(second, ({ pull_request }) => pull_request !== null);
    expect(stacked).toMatchObject({ changed_files: ["notes.txt"], pull_request: { number: 2, auto_merge: false } });
    expect((await forge.read(2)).target).toBe(`cbc/${first.task_id}`);

    await hosted.report((await forge.read(1)).head, "success");
    const moved = await project.workUntil(second, ({ pull_request }) => pull_request?.auto_merge);
    expect([moved.cause, moved.after, (await forge.read(2)).target]).toEqual(["rebase", null, "main"]);
    await hosted.report(moved.delivery.commit, "success");
    expect((await project.workUntil(second, isOver)).pull_request).toMatchObject({
      number: 2,
      merged_as_verified: true,
    });
    expect(await project.onMain("rev-list", "--count", "origin/main")).toBe("3");
  });

  test("a change of high risk stops before the forge; once approved it goes on, and a rollback takes it back", async () => {
    const files = { "cbc.yaml": "checks: sh tests/check.sh\npolicy: { protected_paths: [add.sh] }\n" };
    const project = await hostedProject(server, { files });
    const held = await project.solve();
    expect(held).toMatchObject({ state: "waiting_human", risk: { level: "high" }, pull_request: null });
    expect([await project.remoteBranches(), await project.hosted.pulls()]).toEqual([["main"], []]);

    expect((await cbc.approve(held.run_id, project.options)).pull_request).toMatchObject({ auto_merge: true });
    expect((await cbc.rollback(held.run_id, project.options)).pull_request).toMatchObject({ state: "closed" });
    expect([await project.remoteBranches(), await project.hosted.pulls()]).toMatchObject([
      ["main"],
      [{ state: "closed" }],
    ]);
  });

  test("the pre-push hook stops a wrong push, and turns a right one into a pull request that merges", async () => {
    const project = await hostedProject(server, { files: { "add.sh": "echo $(($1 + $2))\n" } });
    const { hosted, options, commit, git } = project;
    const push = (...args) =>
      project.online("push", "origin", ...args).then(
        () => "pushed",
        ({ stderr }) => stderr,
      );
    expect((await project.cli(["hook", "install", "pre-push", "--config", options.config])).code).toBe(0);

    commit({ "add.sh": "echo 0\n" });
    expect(await push("main")).toContain("cbc: your push to main is FALSIFIED, and was stopped.");
    git("reset", "--hard", "origin/main");
    const head = commit({ "README.md": "It adds.\n" });
    expect(await push("main")).toMatch(/is VERIFIED, and became pull request #1: http.*\ncbc: It merges by itself/);
    expect(await hosted.pulls()).toMatchObject([{ state: "open", head }]);

    await hosted.report(head, "success");
    const [task] = await runs({ ...options, limit: 1 });
    expect((await project.workUntil(task, isOver)).pull_request).toMatchObject({
      state: "merged",
      merged_as_verified: true,
    });
    expect(await project.onMain("show", "origin/main:README.md")).toBe("It adds.");
  });

  test("a crash between the push and the pull request, and another just after it, make no duplicate", async () => {
    const project = await hostedProject(server);
    const task = await project.submit(FIX, APPROVE);
    for (const reachesForge of [false, true]) {
      const worker = startCli(["run", "--once"], { cwd: project.root, env: project.env });
      server.front.intercept = async ({ method, url }, passOn) => {
        if (method !== "POST" || !url.pathname.endsWith("/pulls")) return null;
        if (reachesForge) await passOn();
        worker.child.kill("SIGKILL");
        return { status: 500, body: {} };
      };
      expect((await worker.finished).code).toBeNull();
      expect([(await project.remoteBranches()).length, (await project.hosted.pulls()).length]).toEqual([
        2,
        Number(reachesForge),
      ]);
    }
    server.front.intercept = null;
    const [{ head }] = await project.hosted.pulls();
    const result = await project.workUntil(task, ({ pull_request }) => pull_request?.auto_merge);
    expect([result.delivery.commit, await project.hosted.pulls()]).toMatchObject([head, [{ number: 1, head }]]);
    expect(project.calls()).toEqual(["builder 1.1", "reviewer 1.1"]);
  });
});
