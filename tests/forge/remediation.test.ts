import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { approve, ci, dispatch, resumeTask, show, verifyLedger, workTask } from "../../src/index.js";
import { afterApproval } from "../../src/views/next-steps.js";
import { isThorough } from "../support/needs.js";
import { hasPostgres, startPostgres } from "../support/postgres.js";
import { scratchFolder, writeFiles } from "../support/project.js";
import { FIX, MISS, until } from "../support/shell-project.js";
import { startGitHub } from "./github-server.js";
import { hostedProject } from "./hosted-project.js";

describe.runIf(hasPostgres())("remediation on GitHub Actions", () => {
  let [server, postgres] = [];
  beforeAll(async () => {
    [server, postgres] = await Promise.all([startGitHub(), startPostgres()]);
  });
  afterEach(() => expect(server.violations.splice(0)).toEqual([]));
  afterAll(() => Promise.all([server.stop(), postgres.stop()]));

  async function team(setting, config = {}) {
    const store = await postgres.newDatabase();
    const project = await hostedProject(server, {
      ...{ required: null, delivery: "pull-request", remediate: true, gearbox: { candidates: 1 }, [setting]: store },
      files: { "package.json": '{ "dependencies": { "tool": "1" } }' },
      ...config,
    });
    /** A fresh runner, with a checkout in which the job has installed the project's packages. */
    async function runner() {
      const folder = scratchFolder();
      const repository = join(folder, "checkout");
      await project.online("clone", "--quiet", project.hosted.addressFor("robot"), repository);
      writeFiles(repository, { "node_modules/tool/index.js": "" });
      const env = { ...project.env, HOME: folder, CBC_HOME: join(folder, "home"), CBC_STORE: store, CBC_MIRROR: "off" };
      return { repository, env, config: project.options.config, isolation: "off" };
    }
    return { project, runner };
  }
  const outcomes = async (options) => (await dispatch(options)).map(({ outcome }) => outcome);

  test("a laptop's mirrored failure gets one job, which fixes it with the job's packages and opens a pull request", async () => {
    const { project, runner } = await team("mirror");
    const agent = `if [ -d node_modules/tool ]; then ${FIX}; else ${MISS}; fi`;
    const { task_id } = await project.solve(agent, { retryBudget: 1 });
    const [first, second, job] = await Promise.all([runner(), runner(), runner()]);

    await Promise.all([dispatch(first), dispatch(second)]);
    expect(await outcomes(first)).toEqual(["awaited"]);
    expect(project.hosted.dispatched).toMatchObject([
      { file: "cbc-remediate.yml", ref: "main", inputs: { task: task_id } },
    ]);

    const result = await workTask(task_id, job);
    expect(result).toMatchObject({ cause: "remediation", state: "waiting_capacity" });
    expect(project.hosted.git("show", `${project.hosted.all[0].head}:add.sh`)).toContain("$1 + $2");
    expect(await project.gitIn(job.repository)("status", "--porcelain")).toBe("");

    project.hosted.merge(project.hosted.all[0]);
    // The task rests until its next look at the pull request is due.
    let round;
    await until(async () => (round = await dispatch(second)).length > 0);
    expect(round).toEqual([{ task_id, outcome: "followed", detail: "completed" }]);
    expect(await workTask(task_id, job)).toBeNull();
    expect((await show(task_id, first)).remediation).toBe("delivered");
    expect(project.hosted.dispatched).toHaveLength(1);
    expect((await verifyLedger(first)).intact).toBe(true);
  });

  test.each(isThorough ? ["mirror", "store"] : ["mirror"])(
    "a change that `ci --remediate` refutes, with the team's %s, is fixed in a pull request that cbc leaves unmerged",
    async (setting) => {
      const { project, runner } = await team(setting, {
        files: { "add.sh": "echo $(($2 + $1))\n" },
        delivery: "auto-merge",
        agent: "command",
        agents: { command: { command: `grep -q "Add notes" && ${FIX}` } },
      });
      const [gate, job] = await Promise.all([runner(), runner()]);
      const options = { ...gate, env: { ...gate.env, CBC_STORE: undefined, CBC_MIRROR: undefined }, remediate: true };
      const git = project.gitIn(gate.repository);
      await git("checkout", "--quiet", "-b", "topic");
      writeFiles(gate.repository, { "add.sh": "exit 1\n", "NOTES.md": "Kept.\n" });
      await expect(ci(options)).rejects.toThrow("only a committed change");
      await git("add", "add.sh", "NOTES.md");
      await git("commit", "--quiet", "--message=Add notes");

      expect(await ci({ ...options, remediate: undefined })).toMatchObject({ state: "failed", next_run_id: null });
      const { task_id, ...judged } = await ci(options);
      expect(judged).toMatchObject({ advisory: true, state: "queued", ci: { outcome: "refused" } });
      expect(await outcomes(job)).toEqual(["dispatched"]);

      const fixed = await workTask(task_id, job);
      expect(fixed).toMatchObject({
        cause: "remediation",
        title: "Fix: Add notes",
        verification: { status: "VERIFIED" },
      });
      const offered = await approve(task_id, job);
      expect(afterApproval(offered)).toEqual([expect.stringContaining(offered.pull_request.url), "cbc run"]);
      expect(offered).toMatchObject({ changed_files: ["NOTES.md", "add.sh"], pull_request: { auto_merge: false } });
      expect(offered.state_reason).toContain("a person must merge it");
      expect((await verifyLedger(job)).intact).toBe(true);
    },
  );

  test("a machine with no checkout clones with the forge's token, and delivers what it approves", async () => {
    const { project, runner } = await team("store");
    const { task_id } = await project.solve(FIX, { reviewer: "none" });
    const { repository: _, ...elsewhere } = await runner();
    expect((await approve(task_id, elsewhere)).pull_request).toMatchObject({ number: 1 });
    expect(existsSync(join(elsewhere.env.CBC_HOME, "clones"))).toBe(true);
  });

  test("jobs that leave a task undone are replaced, until it goes to a person", async () => {
    const { project, runner } = await team("store");
    const { task_id } = await project.submit(FIX);
    await project.submit(FIX);
    const remediations = await runner();
    expect(await outcomes(remediations)).toEqual([]);

    const options = { ...remediations, all: true, maxJobs: 1 };
    const rounds = [];
    for (let round = 0; round < 4; round++) {
      rounds.push(await outcomes(options));
      Object.assign(project.hosted.dispatched.at(-1), { status: "completed", conclusion: "failure" });
    }
    expect(rounds).toEqual([
      ["dispatched", "deferred"],
      ["redispatched", "deferred"],
      ["redispatched", "deferred"],
      ["stuck", "dispatched"],
    ]);
    expect((await show(task_id, options)).state_reason).toMatch(/stuck.*actions\/runs\/3 \(failure\)/);
    await resumeTask(task_id, options);
    expect(await outcomes(options)).toEqual(["dispatched", "deferred"]);

    await project.gitIn(options.repository)("remote", "set-url", "origin", `${server.front.url}/robot/other.git`);
    await expect(workTask(task_id, options)).rejects.toThrow("is about");
  });
});
