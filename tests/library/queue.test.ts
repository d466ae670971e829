import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import * as cbc from "../../src/index.js";
import { fingerprintOf, processesWith } from "../support/project.js";
import { APPROVE, adding, CHECK, FIX, MISS, shellProject, until } from "../support/shell-project.js";

afterEach(() => vi.useRealTimers());
const later = (ms) => vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms, shouldAdvanceTime: true });

test("two processes share the tasks of two repositories, and work each once", async () => {
  const [one, two] = [shellProject(), shellProject()];
  expect(await one.drain()).toEqual([]);
  const flags = ["--json", "--isolation", "off"];
  for (const project of [one, two, one, two]) {
    const { agentCommand, reviewerCommand } = project.crew(FIX, APPROVE);
    const args = ["submit", "--repository", project.root, "--goal", "Fix addition", "--agent-command", agentCommand];
    expect(
      (await one.cli([...args, "--reviewer-command", reviewerCommand, "--verify", CHECK, ...flags])).json(),
    ).toMatchObject({
      state: "queued",
    });
  }
  // What is edited after the submit is no part of the task.
  one.write({ "add.sh": "half an edit" });
  expect(one.calls()).toEqual([]);

  const workers = await Promise.all([1, 2].map(() => one.cli(["run", "--once", ...flags])));
  expect(workers.flatMap((worker) => worker.json().results.map(({ state }) => state))).toEqual(
    Array(4).fill("completed"),
  );
  for (const project of [one, two]) {
    expect(project.calls().sort()).toEqual(["builder 1.1", "builder 1.1", "reviewer 1.1", "reviewer 1.1"]);
    expect(project.branches()).toHaveLength(2);
  }
  expect((await one.cli(["status", "--json"])).json()).toMatchObject({
    counts: { completed: 4 },
    tasks: { length: 4 },
  });
});

test("a task file is queued whole, and a task that cannot start holds up no other", async () => {
  const project = shellProject();
  const task = project.beside("task.yaml", {
    task_id: "from_file",
    prompt: "Fix addition",
    workspace: "project",
    allowed_files: "add.sh",
    oracles: { command: "sh tests/check.sh", success_exit_codes: 0 },
    codex: { config_overrides: { model: "x" } },
  });
  await project.submit(FIX, null, { agentCommand: "/no/such/agent" });
  await cbc.submit({ ...project.crew(FIX), repository: undefined, verify: undefined, taskFile: task });
  expect(await project.drain()).toMatchObject([
    {
      state: "waiting_human",
      state_reason: expect.stringContaining("could not be run"),
      controls: expect.arrayContaining(["resume"]),
    },
    { task_id: "from_file", verification: { status: "VERIFIED" } },
  ]);
});

test("pause starts nothing; stop ends the agent; resume goes on with the same run", async () => {
  const project = shellProject({ queue: { parallel: 2 } });
  const flag = join(project.outside, "flag");
  const mark = `sleep 8${Math.floor(Math.random() * 1e6)}`;
  const queued = [];
  for (const _ of [1, 2]) queued.push(await project.submit(`if [ -e ${flag} ]; then ${FIX}; else ${mark}; fi`));
  const sleepers = () => processesWith(mark).filter((line) => line.startsWith("sleep"));
  const options = { ...project.options, by: "the night shift", reason: "a deploy" };

  await cbc.pause(options);
  expect(await project.drain()).toEqual([]);
  await expect(cbc.pause(options)).rejects.toMatchObject({ hint: expect.stringContaining("cbc resume") });
  await cbc.resume(options);

  const working = project.drain();
  await until(() => sleepers().length === 2);
  await expect(cbc.rollback(queued[0].run_id, options)).rejects.toMatchObject({
    hint: expect.stringContaining("cbc stop"),
  });
  expect(await cbc.stopTask(queued[0].run_id, options)).toMatchObject({ state: "waiting_human", suspended: true });
  expect(await cbc.stop(options)).toMatchObject({ queue: { state: "stopped", by: "the night shift" }, running: [] });
  expect(sleepers()).toEqual([]);
  expect((await working).at(-1)).toMatchObject({
    state: "queued",
    state_reason: "stopped by the night shift: a deploy",
  });

  project.beside("flag", "");
  await cbc.resume(options);
  await cbc.resumeTask(queued[0].task_id, options);
  const results = await project.drain();
  expect(results.map(({ run_id }) => run_id).sort()).toEqual(queued.map(({ run_id }) => run_id).sort());
  expect(results).toMatchObject(Array(2).fill({ attempts: 1, verification: { status: "VERIFIED" } }));
});

test("an agent with no capacity is left alone until its time, and spends no attempt", async () => {
  const project = shellProject();
  await project.submit(`[ -e ${project.outside}/flag ] || exit 75; ${FIX}`, null, { retryBudget: 1 });
  const waitOf = ({ resumes_at }) => Math.round((Date.parse(resumes_at) - Date.now()) / 60_000);
  const [first] = await project.drain();
  expect([first.state, first.attempts, waitOf(first)]).toEqual(["waiting_capacity", 0, 1]);
  expect(await project.drain()).toEqual([]);
  later(61_000);
  expect((await project.drain()).map(waitOf)).toEqual([2]);
  project.beside("flag", "");
  later(121_000);
  expect(await project.drain()).toMatchObject([{ attempts: 1, verification: { status: "VERIFIED" } }]);
});

test("once the day's budget is spent, no agent is called until the next day", async () => {
  const project = shellProject({ budget: { daily_cost_usd: 1 }, agents: { claude: { executable: "./priced" } } });
  const result = { type: "result", is_error: false, result: "Done.", total_cost_usd: 0.6, usage: { input_tokens: 10 } };
  chmodSync(project.beside("priced", `#!/bin/sh\n${FIX}\necho '${JSON.stringify(result)}'\n`), 0o755);
  for (const _ of [1, 2, 3])
    await cbc.submit({
      ...project.options,
      goal: "Fix addition",
      agent: "claude",
      reviewer: "none",
      challenger: "none",
    });

  const paid = { attempts: 1, usage: { cost_usd: 0.6, notional: true } };
  expect(await project.drain()).toMatchObject([paid, paid, { attempts: 0, state: "waiting_capacity" }]);
  expect((await project.cli(["status"])).stdout).toMatch(
    /day's budget of \$1 is spent[^]*\$1.20, of which \$1.20 is notional/,
  );
  later(86_400_000);
  expect(await project.drain()).toMatchObject([paid]);
});

test("a task's time is spent over all of its runs", async () => {
  const project = shellProject({ remediate: true });
  const { task_id } = await project.submit("sleep 600", null, { maxSeconds: 2 });
  expect(await project.drain()).toMatchObject([
    {
      state: "failed",
      state_reason: "the task's 2 s are spent",
      verification: { summary: "The task has used up its 2 s." },
    },
  ]);
  await expect(cbc.release(task_id, project.options)).rejects.toMatchObject({
    hint: expect.stringContaining("--max-seconds"),
  });
  expect(await cbc.release(task_id, { ...project.options, maxSeconds: 60 })).toMatchObject({ state: "queued" });
});

test("an agent's own time limit and its lack of a login are named as such", async () => {
  const project = shellProject({
    agents: { slow: { program: "command", command: "sleep 600", limits: { seconds: 0.2 } } },
  });
  await cbc.submit({ ...project.options, goal: "Fix addition", agent: "slow", retryBudget: 1 });
  await project.submit("exit 77");
  expect(await project.drain()).toMatchObject([
    {
      verification: {
        status: "TIMED_OUT",
        findings: [{ hint: expect.stringContaining("agents.slow.limits.seconds") }],
      },
    },
    { state_reason: expect.stringContaining("could not log in") },
  ]);
  await expect(cbc.pause({ ...project.options, by: " " })).rejects.toThrow("empty");
});

test("a refuted run is remediated once, under the gearbox and with its evidence", async () => {
  const project = shellProject({ remediate: true, gearbox: { candidates: 2 } });
  const more = { retryBudget: 1 };
  await project.submit(`if [ $CBC_LANE = 2 ]; then ${FIX}; else ${MISS}; fi`, APPROVE, more);
  await project.submit(MISS, null, more);
  await project.submit(adding("$1 * $2 + '$$'"), null, more);
  const results = await project.drain();
  expect(results.slice(0, 3)).toMatchObject(Array(3).fill({ state: "queued", decision: "give_up" }));
  expect(results.slice(3).map(({ remediation }) => remediation)).toEqual(["delivered", "looping", "out_of_budget"]);
  expect(project.promptOf("builder 1.2")).toContain("Why attempt 1 was not accepted");
  expect(await cbc.reviewArtifact(results[3].artifacts.ledger)).toMatchObject({
    cause: "remediation",
    state: "completed",
  });
  expect(await cbc.status(project.options)).toMatchObject({
    counts: { completed: 1, failed: 2 },
    today: { runs: 6, verified: 1 },
  });
});

test("release, goal and reject go on the record, and say what applies where they do not", async () => {
  const project = shellProject({ policy: { protected_paths: ["add.sh"] } });
  const options = { ...project.options, by: "the lead", reason: "it is safe" };
  const taskFile = project.beside("task.yaml", {
    prompt: "Fix addition",
    workspace: "project",
    allowed_files: "add.sh",
    oracles: CHECK,
  });
  const { task_id, run_id } = await cbc.submit({
    ...project.crew(FIX),
    repository: undefined,
    verify: undefined,
    taskFile,
  });
  expect(await project.drain()).toMatchObject([{ state: "waiting_human", attempts: 0 }]);
  await expect(cbc.approve(task_id, options)).rejects.toMatchObject({
    hint: expect.stringContaining(`cbc release ${run_id}`),
  });

  await cbc.release(task_id, options);
  const [held] = await project.drain();
  expect(held).toMatchObject({ cause: "release", state: "waiting_human", risk: { level: "high" } });
  await expect(cbc.release(task_id, options)).rejects.toThrow("waiting for approval");
  await expect(cbc.approve(run_id, options)).rejects.toThrow(`gone on to run ${held.run_id}`);
  await expect(cbc.approve(task_id, { ...options, tree: "another" })).rejects.toThrow(`its tree is ${held.tree}`);
  expect((await project.cli(["show", task_id])).stdout).toMatch(
    /protected: add.sh[^]*Not checked[^]*\+echo \$\(\(\$1 \+ \$2\)\)[^]*cbc reject/,
  );

  await cbc.goal(task_id, "Make it add", options);
  await project.drain();
  expect(project.promptOf("builder 1.1")).toContain("Make it add");
  expect(await cbc.reject(task_id, options)).toMatchObject({
    state: "cancelled",
    state_reason: "rejected by the lead: it is safe",
  });
  await expect(cbc.apply(task_id, options)).rejects.toThrow("cancelled");
  const controls = (await cbc.events(0, options)).filter(({ by }) => by === "the lead");
  expect(controls.map(({ type }) => type)).toEqual(["task_released", "goal_changed", "task_rejected"]);
  expect(project.branches()).toEqual([]);
});

test("rollback removes our branch, and never a person's work", async () => {
  const project = shellProject();
  const { task_id, delivery } = await cbc.solve("Fix addition", project.crew(FIX, APPROVE));
  const rollBack = () => cbc.rollback(task_id, project.options);

  project.git("checkout", "--quiet", delivery.branch);
  await expect(rollBack()).rejects.toThrow("is checked out");
  project.commit({ "mine.txt": "mine" });
  project.git("checkout", "--quiet", "main");
  await expect(rollBack()).rejects.toThrow("commits that cbc did not make");
  project.git("branch", "--force", delivery.branch, delivery.commit);
  project.git("merge", "--quiet", delivery.branch);
  await expect(rollBack()).rejects.toMatchObject({ hint: expect.stringContaining("git revert") });
  project.git("reset", "--quiet", "--hard", "HEAD^");

  expect(await rollBack()).toMatchObject({ state: "cancelled", delivery: null });
  expect(project.branches()).toEqual([]);
  expect(fingerprintOf(join(project.env.CBC_HOME, "work")).filter((line) => /author-.*add\.sh/.test(line))).toEqual([]);
  await expect(rollBack()).rejects.toThrow("it was rolled back");
});

test("the hooks hear once that a person is needed, and a title stays text", async () => {
  const posts = [];
  const server = createServer((request, response) => {
    void json(request).then((body) => response.writeHead(posts.push(body) === 1 ? 503 : 200).end());
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const webhook = `http://127.0.0.1:${server.address().port}/`;
  const project = shellProject({ notify: { webhook, command: 'echo "$CBC_STATE $CBC_MESSAGE" >> heard' } });
  await project.submit(FIX, APPROVE);
  const { run_id } = await project.submit(FIX, null, { goal: "<!channel> $(touch ran)" });
  await project.drain();
  await project.drain();

  expect(posts).toMatchObject(
    Array(2).fill({ run_id, state: "waiting_human", text: expect.stringMatching(/^&lt;!channel&gt;/) }),
  );
  expect(readFileSync(join(project.env.CBC_HOME, "heard"), "utf8")).toMatch(
    /^waiting_human <!channel> \$\(touch ran\) needs you: .*\n$/,
  );
  expect(existsSync(join(project.env.CBC_HOME, "ran"))).toBe(false);
});

test("gc keeps within its bounds, and loses nothing of the record", async () => {
  const project = shellProject();
  const talking = (words) => `seq 100 | sed 's/^/${words}/'; ${FIX}`;
  const done = await cbc.solve("Fix addition", project.crew(talking("done"), APPROVE));
  const held = await cbc.solve("Fix addition", project.crew(talking("held")));
  const atOnce = await cbc.gc({ ...project.options, dryRun: true });
  expect(atOnce.removed.filter(({ kind }) => kind !== "commits")).toEqual([]);

  later(100 * 86_400_000);
  const files = () => ["work", "blobs"].flatMap((name) => fingerprintOf(join(project.env.CBC_HOME, name)));
  const before = files();
  const planned = await cbc.gc({ ...project.options, dryRun: true });
  expect(new Set(planned.removed.map(({ kind }) => kind))).toEqual(new Set(["workspace", "cache", "commits", "logs"]));
  expect(files()).toEqual(before);
  expect(await cbc.gc(project.options)).toEqual({ ...planned, dry_run: false });
  expect(await cbc.gc(project.options)).toMatchObject({ removed: [], kept_bytes: 0 });

  expect((await cbc.logs(done.run_id, project.options))[0].text).toContain("no longer kept");
  expect((await cbc.logs(held.run_id, project.options))[0].text).toContain("held100");
  expect(await cbc.approve(held.run_id, { ...project.options, tree: held.tree.slice(0, 10) })).toMatchObject({
    state: "completed",
  });
  expect(await cbc.verifyLedger(project.options)).toMatchObject({ intact: true });
});
