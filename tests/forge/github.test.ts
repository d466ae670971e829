import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { ForgeBusyError } from "../../src/core/ports/forge.js";
import * as cbc from "../../src/index.js";
import { withSession } from "../../src/library/session/session.js";
import { APPROVE, FIX } from "../support/shell-project.js";
import { forgeContract } from "./contract.js";
import { execute, operation } from "./github-schemas.js";
import { FINE_GRAINED, startGitHub } from "./github-server.js";
import { hostedProject, isOver } from "./hosted-project.js";
import { serve } from "./loopback.js";

let server;
beforeAll(async () => {
  server = await startGitHub();
});
afterEach(() => {
  server.front.intercept = null;
  expect(server.violations.splice(0)).toEqual([]);
});
afterAll(() => server.stop());

forgeContract(() => server);

test("the schemas refuse what GitHub would", async () => {
  const { checkRequest, reply } = operation("POST /repos/{owner}/{repo}/statuses/{sha}");
  expect(() => checkRequest([], { state: "green" })).toThrow("allowed values");
  expect(() => checkRequest([], { state: "success", status: "success" })).toThrow("takes no status");
  expect(() => reply(201, { id: "one" })).toThrow("must be integer");
  const query = 'mutation { enablePullRequestAutoMerge(input: { pullRequestId: "1", sha: "a" }) { clientMutationId } }';
  await expect(execute({ query }, {})).rejects.toThrow('"sha" is not defined');
});

describe("GitHub's errors", () => {
  let project;
  let request;
  beforeAll(async () => {
    project = await hostedProject(server);
    request = { number: 1, commit: await project.colleaguePushes("topic", { topic: "" }, "main") };
    await project.forge.offer("topic", { title: "A title", body: "" });
  });
  const answering = (path, reply) => {
    server.front.intercept = ({ url }) => (url.pathname.endsWith(path) ? reply : null);
  };
  const inAnHour = String(Math.round(Date.now() / 1000) + 3600);

  test.each([
    [429, { "retry-after": "600", "x-ratelimit-remaining": "0", "x-ratelimit-reset": inAnHour }, "Slow down", [9, 10]],
    [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": inAnHour }, "API rate limit exceeded", [50, 61]],
    [403, {}, "You have exceeded a secondary rate limit", [0.5, 1]],
  ])("%i with %o says when to come back", async (status, headers, message, [least, most]) => {
    answering("/pulls/1", { status, headers, body: { message } });
    const minutes = (Date.parse((await project.forge.read(1).catch((error) => error)).retryAt) - Date.now()) / 60_000;
    expect(minutes).toSatisfy((own) => own > least && own <= most);
  });

  test.each([
    [502, "Bad Gateway", true],
    [403, "Resource not accessible by integration", false],
    [404, "Not Found", false],
  ])("%i %s may fix itself: %s", async (status, message, isPassing) => {
    answering("/pulls/1", { status, body: { message } });
    const error = await project.forge.read(1).catch((thrown) => thrown);
    expect([error instanceof cbc.UsageError, error instanceof ForgeBusyError]).toEqual([true, isPassing]);
  });

  test.each([
    [{ message: "Pull request Pull request is in unstable status" }, "unguarded"],
    [{ message: "Pull request Protected branch rules not configured for this branch" }, "unguarded"],
    [{ message: "Auto merge is not allowed for this repository" }, "refused"],
    [{ message: "Resource not accessible by integration" }, "ForgeRefusal"],
    [{ type: "RATE_LIMITED", message: "API rate limit exceeded" }, "ForgeBusyError"],
  ])("arming that is answered with %o is %s", async (error, expected) => {
    server.front.intercept = ({ body }) =>
      body.includes("mutation") ? { status: 200, body: { errors: [error] } } : null;
    expect(
      await project.forge.arm(request).then(
        ({ outcome }) => outcome,
        (thrown) => thrown.constructor.name,
      ),
    ).toBe(expected);
  });

  test("a pull request that the list does not show yet is found after the 422", async () => {
    server.front.intercept = () => {
      server.front.intercept = null;
      return { status: 200, body: [] };
    };
    expect(await project.forge.offer("topic", { title: "Again", body: "" })).toMatchObject({ number: 1 });
    expect(await project.hosted.pulls()).toMatchObject([{ title: "Again" }]);
  });

  test("a fork's pull request is not the branch's, though the fork has the same owner", async () => {
    const theirs = { number: 9, head: { ref: "topic", repo: { id: 2 } }, base: { repo: { id: 1 } } };
    answering("/pulls", { status: 200, body: [theirs] });
    expect(await project.forge.find("topic")).toBeNull();
  });

  test("a server that has no Actions has no checks of theirs", async () => {
    answering("/actions/runs", { status: 404, body: { message: "Not Found" } });
    expect(await project.forge.checks(request.commit)).toEqual([]);
  });

  test("a blocked pull request is not ready, and a workflow that awaits approval has not failed", async () => {
    project.hosted.conclude(request.commit, "action_required");
    expect((await project.forge.read(1)).is_ready).toBe(false);
    expect(await project.forge.checks(request.commit)).toMatchObject([
      { state: "needs_approval" },
      { state: "needs_approval" },
    ]);
  });

  test("a workflow that cannot be run again stays failed, and only a missing permission is for a person", async () => {
    project.hosted.conclude(request.commit, "cancelled");
    answering("/rerun-failed-jobs", { status: 403, body: { message: "This workflow run cannot be retried" } });
    await project.forge.rerun(1);
    answering("/rerun-failed-jobs", { status: 403, body: { message: "Resource not accessible by integration" } });
    await expect(project.forge.rerun(1)).rejects.toMatchObject({ status: 403 });
  });

  test("a workflow that is queued again has no conclusion, and is pending", async () => {
    project.hosted.conclude(request.commit, "failure");
    Object.assign(project.hosted.workflows[0], { status: "queued", conclusion: null });
    expect(await project.forge.checks(request.commit)).toMatchObject([{ state: "pending" }, { state: "pending" }]);
  });
});

describe("a login", () => {
  test("with a fine-grained token sees workflows and their logs, and is told which permission it lacks", async () => {
    const { hosted, forgeWith, git } = await hostedProject(server);
    const [forge, commit] = [await forgeWith(FINE_GRAINED), git("rev-parse", "HEAD")];
    await hosted.failJob(commit, "It broke.");
    expect(await forge.checks(commit)).toMatchObject([
      { state: "failed", detail: expect.stringContaining("It broke.") },
    ]);

    const headers = { "x-accepted-github-permissions": "checks=read" };
    const refusal = { status: 403, headers, body: { message: "Resource not accessible by integration" } };
    server.front.intercept = ({ url }) => (url.pathname.endsWith("/check-runs") ? refusal : null);
    await expect(forge.checks(commit)).rejects.toMatchObject({ hint: expect.stringContaining("checks=read") });
  });

  test("with an App's key gets tokens for the one repository, renews them, and stores neither", async () => {
    const { app } = server;
    const project = await hostedProject(server);
    const key = app.privateKey.export({ type: "pkcs1", format: "pem" });
    Object.assign(project.env, { CBC_FORGE_TOKEN: "", CBC_FORGE_APP_ID: app.id, CBC_FORGE_APP_PRIVATE_KEY: key });
    const number = await project.hosted.openIssue("It subtracts", "");
    const refusalWith = (more) =>
      project.submit(FIX, APPROVE, { goal: `#${number}`, env: { ...project.env, ...more } }).catch((error) => error);
    expect((await refusalWith({ CBC_FORGE_APP_ID: "" })).message).toContain("both its id and its key");
    expect((await refusalWith({ CBC_FORGE_APP_ID: "13" })).hint).toContain("Check CBC_FORGE_APP_ID");
    expect((await refusalWith({ CBC_FORGE_APP_PRIVATE_KEY: "app.pem" })).message).toContain("cannot be read");
    project.hosted.lacksApp = true;
    expect((await refusalWith({})).hint).toContain("Install the App");
    project.hosted.lacksApp = false;

    app.minutes = 1;
    await project.submit(`env; ${FIX}`, APPROVE, { goal: `#${number}` });
    app.minutes = 60;
    const [task] = await project.drain();
    await project.hosted.report(task.delivery.commit, "success");
    expect((await project.workUntil(task, isOver)).state).toBe("completed");
    expect(app.issued).toMatchObject([1, 2].map(() => ({ repositories: [project.hosted.repo] })));
    const stored = readdirSync(project.env.CBC_HOME, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name)));
    expect(stored.filter((bytes) => bytes.includes("token-for-an-app") || bytes.includes(key.split("\n")[3]))).toEqual(
      [],
    );
    expect(JSON.stringify(await cbc.logs(task.run_id, project.options))).toMatch(/^(?!.*CBC_FORGE_APP).*CBC_ROLE/);
  });
});

test("only an open issue of the project's own repository is a goal, and no other address is visited", async () => {
  const project = await hostedProject(server);
  const { hosted, forge } = project;
  const [open, closed] = [await hosted.openIssue("Open", ""), await hosted.openIssue("Closed", "")];
  hosted.issues.get(closed).isOpen = false;
  await project.colleaguePushes("topic", { topic: "" }, "main");
  const pull = await forge.offer("topic", { title: "A title", body: "" });
  const visits = [];
  const stranger = await serve((request) => ({ status: 200, body: visits.push(request.url) }));
  const refusalOf = (goal) => project.submit(FIX, APPROVE, { goal }).catch(({ message }) => message);

  expect(await refusalOf(`${stranger.url}/robot/${hosted.repo}/issues/${open}`)).toContain("not an issue of");
  expect(await refusalOf(`${server.front.url}/robot/project-1/issues/${open}`)).toContain("not an issue of");
  expect(await refusalOf(`#${closed}`)).toContain("is closed");
  for (const number of [pull.number, 999]) expect(await refusalOf(String(number))).toContain("has no issue");
  await stranger.stop();
  expect(visits).toEqual([]);

  const { run_id, title } = await cbc.submit({
    ...project.crew(FIX, APPROVE),
    verify: undefined,
    taskFile: String(open),
  });
  expect(title).toBe("Open");
  await cbc.goal(run_id, "Another goal", project.options);
  await project.drain();
  expect((await hosted.pulls())[1].body).not.toContain("Closes");
});

describe("a task", () => {
  test("keeps its place in a merge queue while the base moves, and is remediated if the queue's own commit fails", async () => {
    const project = await hostedProject(server, { remediate: true, gearbox: { candidates: 1 } });
    const { hosted } = project;
    hosted.hasMergeQueue = true;
    const first = await project.solve(`if grep -qF + add.sh; then echo '# Adds.' >> add.sh; else ${FIX}; fi`);
    await hosted.report(first.delivery.commit, "success");
    const [pull] = hosted.all;
    const tip = hosted.git("rev-parse", "main");
    await project.colleaguePushes("main", { "NOTES.md": "A note\n" });
    await project.workUntil(first, ({ resumes_at }) => resumes_at !== first.resumes_at);
    expect(pull).toMatchObject({ isQueued: true, head: first.delivery.commit });

    hosted.git("update-ref", "refs/heads/main", tip);
    const { commit } = hosted.queueCommit(pull);
    await hosted.failJob(commit, "Error: add.sh has no comment");
    Object.assign(pull, { isQueued: false, removal: { reason: "failed_checks", beforeCommit: { oid: commit } } });
    await project.workUntil(first, ({ cause, pull_request }) => cause === "remediation" && pull_request.auto_merge);
    expect(project.promptOf("builder 1.1")).toMatch(/merge queue[^]*Error: add.sh has no comment/);
  });

  test("has CI that fails rerun once, and then remediated in the same pull request", async () => {
    const project = await hostedProject(server, { remediate: true, gearbox: { candidates: 1 } });
    const { hosted } = project;
    const first = await project.solve(`if grep -qF + add.sh; then echo '# Adds.' >> add.sh; else ${FIX}; fi`);
    hosted.conclude(first.delivery.commit, "failure", "add.sh has no comment");
    await project.workUntil(first, () => hosted.workflows[0].run_attempt === 2);
    hosted.conclude(first.delivery.commit, "failure", "add.sh has no comment");

    const second = await project.workUntil(
      first,
      ({ cause, pull_request }) => cause === "remediation" && pull_request.auto_merge,
    );
    expect(project.promptOf("builder 1.1")).toMatch(/own CI failed[^]*add.sh has no comment/);
    expect(project.promptOf("builder 1.1")).not.toContain("rejected");
    hosted.conclude(second.delivery.commit, "success");
    expect((await project.workUntil(first, isOver)).state).toBe("completed");
    expect([await hosted.pulls(), hosted.workflows]).toMatchObject([
      [{ state: "merged" }],
      [{ run_attempt: 2 }, { run_attempt: 1 }],
    ]);
  });

  test("is rebased and verified again when its base moves, and a conflict goes back to the agent", async () => {
    const project = await hostedProject(server);
    const moved = await project.colleaguePushes("main", { "NOTES.md": "A note\n" });
    const first = await project.solve("sed -i.old 's/ - / + /' add.sh; rm add.sh.old");
    expect(first).toMatchObject({
      cause: "rebase",
      base: moved,
      changed_files: ["add.sh"],
      pull_request: { auto_merge: true },
    });
    expect(project.calls()).toEqual(["builder 1.1", "reviewer 1.1", "reviewer 1.1"]);

    const again = await project.colleaguePushes("main", { "add.sh": "echo $(($1 - $2)) # Two numbers.\n" });
    const second = await project.workUntil(
      first,
      ({ base, pull_request }) => base === again && pull_request.auto_merge,
    );
    expect(project.promptOf("builder 1.1")).toMatch(/the base has moved[^]*\+echo \$\(\(\$1 \+ \$2\)\)/);
    await project.hosted.report(second.delivery.commit, "success");
    expect((await project.workUntil(first, isOver)).pull_request).toMatchObject({
      number: 1,
      merged_as_verified: true,
    });
    expect(await project.onMain("show", "origin/main:add.sh")).toBe("echo $(($1 + $2)) # Two numbers.");
  });

  test("pushes nothing of a base with unpushed commits, even if approved, until they are there", async () => {
    const project = await hostedProject(server, { required: null, delivery: "pull-request" });
    project.commit({ "private.txt": "Not for the forge\n" });
    const unpushed = await project.solve();
    expect(await cbc.approve(unpushed.run_id, project.options)).toMatchObject({
      state: "waiting_human",
      state_reason: expect.stringContaining("holds commits"),
    });
    expect(await project.remoteBranches()).toEqual(["main"]);

    await project.online("push", "origin", "main");
    await cbc.resumeTask(unpushed.run_id, project.options);
    const offered = await project.workUntil(unpushed, ({ pull_request }) => pull_request);
    expect(offered).toMatchObject({ base: project.git("rev-parse", "HEAD"), pull_request: { auto_merge: false } });
  });

  test("holds no worker while it waits, and leaves nothing armed when a person stops, redirects or rejects it", async () => {
    const project = await hostedProject(server, { forge: { poll_seconds: 600 } });
    const controls = [cbc.stopTask, (id, options) => cbc.goal(id, "Another goal", options), cbc.reject];
    for (const _ of controls) await project.submit(FIX, APPROVE);
    const results = await project.drain({ parallel: 1 });
    expect(project.hosted.all.map(({ armed }) => Boolean(armed))).toEqual([true, true, true]);
    await cbc.stop(project.options);
    expect(project.hosted.all.map(({ armed }) => armed)).toEqual([null, null, null]);
    await cbc.resume(project.options);
    for (const { run_id } of results) await cbc.resumeTask(run_id, project.options);
    expect((await project.drain()).map(({ pull_request }) => pull_request.auto_merge)).toEqual([true, true, true]);
    for (const [index, control] of controls.entries()) await control(results[index].run_id, project.options);
    expect(project.hosted.all).toMatchObject(["open", "open", "closed"].map((state) => ({ state, armed: null })));
  });

  test("is taken out of the merge queue by each control, or the control says that this failed", async () => {
    const project = await hostedProject(server, { forge: { poll_seconds: 600 } });
    const { hosted, options } = project;
    hosted.hasMergeQueue = true;
    const controls = [cbc.stopTask, (id) => cbc.goal(id, "Another goal", options), cbc.reject];
    for (const _ of [...controls, cbc.stop]) await project.submit(FIX, APPROVE);
    const results = await project.drain({ parallel: 1 });
    for (const { delivery } of results) await hosted.report(delivery.commit, "success");
    expect(hosted.all).toMatchObject(results.map(() => ({ armed: null, isQueued: true })));
    // As after a crash that lost the answer to the first request.
    expect(await project.forge.arm({ number: 1, commit: hosted.all[0].head })).toMatchObject({ outcome: "armed" });

    server.front.intercept = ({ body }) =>
      body.includes("dequeue") ? { status: 200, body: { errors: [{ message: "The entry is locked" }] } } : null;
    await expect(cbc.stopTask(results[0].run_id, options)).rejects.toThrow("still in the merge queue");
    await expect(cbc.stop(options)).rejects.toThrow(/queue is stopped, but .*pull\/4.* still in the merge queue/);

    server.front.intercept = null;
    for (const [index, control] of controls.entries()) await control(results[index].run_id, options);
    expect(hosted.all.map(({ isQueued }) => isQueued)).toEqual([false, false, false, true]);
    await cbc.stop(options);
    hosted.runMergeQueue();
    expect(hosted.all.map(({ state }) => state)).toEqual(["open", "open", "closed", "open"]);
  });

  test("is taken out of a merge queue that it enters while it is being disarmed", async () => {
    const project = await hostedProject(server);
    project.hosted.hasMergeQueue = true;
    const { run_id, delivery } = await project.solve();
    server.front.intercept = async ({ body }) => {
      if (body.includes("disablePull")) await project.hosted.report(delivery.commit, "success");
    };
    await cbc.stopTask(run_id, project.options);
    expect(project.hosted.all).toMatchObject([{ state: "open", armed: null, isQueued: false }]);
  });

  test("cannot be rolled back once the forge has merged it, or while the forge cannot be told", async () => {
    const project = await hostedProject(server);
    const { run_id, delivery } = await project.solve();
    server.front.intercept = () => ({ status: 503, body: {} });
    await expect(cbc.rollback(run_id, project.options)).rejects.toThrow("out of order");
    await project.workUntil(await cbc.show(run_id, project.options), ({ state_reason }) =>
      state_reason.includes("could not fetch"),
    );

    server.front.intercept = null;
    await project.hosted.report(delivery.commit, "success");
    await expect(cbc.rollback(run_id, project.options)).rejects.toThrow("too late");
    expect(await cbc.show(run_id, project.options)).toMatchObject({ state: "completed", controls: [] });
  });

  test("gives up its pull request, disarmed and as it is, when someone else pushes to it", async () => {
    const project = await hostedProject(server);
    const task = await project.solve();
    const [pull] = project.hosted.all;
    const theirs = await project.colleaguePushes(pull.branch, { "extra.txt": "" });
    expect((await project.workUntil(task, isOver)).state_reason).toContain("commits that cbc did not push");
    await expect(cbc.rollback(task.run_id, project.options)).rejects.toThrow("did not push");
    expect(pull).toMatchObject({ state: "open", armed: null, head: theirs });
  });

  test("merges itself where nothing is required, but only when CI has passed", async () => {
    const project = await hostedProject(server, { required: null });
    // CI announces itself as the pull request is opened.
    server.front.intercept = async ({ method, url }) => {
      if (method === "POST" && url.pathname.includes("/statuses/"))
        await project.hosted.report(url.pathname.split("/").at(-1), "pending");
    };
    const task = await project.solve();
    await project.workUntil(task, ({ resumes_at }) => Date.parse(resumes_at) > Date.parse(task.resumes_at) + 400);
    await project.hosted.report(task.delivery.commit, "success");
    expect((await project.workUntil(task, isOver)).pull_request).toMatchObject({ state: "merged" });
  });

  test("gets no pull request from a process that lost it while pushing", async () => {
    const project = await hostedProject(server);
    server.front.intercept = async ({ url }) => {
      if (!url.pathname.includes("/statuses/")) return;
      await withSession(project.options, async ({ store }) => {
        for (const lease of await store.leases()) await store.claim({ ...lease, token: "the next" }, lease.token);
      });
    };
    await expect(project.solve()).rejects.toThrow("has taken over");
    expect(project.hosted.all).toEqual([]);
  });

  test("that is rejected closes the pull request whose opening was never answered", async () => {
    const project = await hostedProject(server, { forge: { poll_seconds: 600 } });
    server.front.intercept = async ({ method, url }, passOn) =>
      method === "POST" && url.pathname.endsWith("/pulls") ? { ...(await passOn()), status: 502 } : null;
    const { run_id, pull_request } = await project.solve();
    expect([pull_request, project.hosted.all]).toMatchObject([null, [{ state: "open" }]]);
    await cbc.reject(run_id, project.options);
    expect(project.hosted.all).toMatchObject([{ state: "closed" }]);
  });

  test("needs a token before any agent is called, and a project that is elsewhere gets a branch", async () => {
    const project = await hostedProject(server);
    const env = { ...project.env, CBC_FORGE_TOKEN: "" };
    await expect(project.solve(FIX, { env })).rejects.toThrow("there is no token");
    expect(project.calls()).toEqual([]);
    project.git("remote", "set-url", "origin", project.hosted.folder);
    expect(await project.solve(FIX, { env })).toMatchObject({
      state: "completed",
      delivery: { branch: expect.stringMatching(/^cbc/) },
    });
  });
});

test("a risky push gets a pull request and no auto-merge, and later pushes update it", async () => {
  const project = await hostedProject(server, { required: null });
  const { hosted, options, commit, env } = project;
  const push = (ref = "main") =>
    project.online("push", "origin", ref).then(
      () => "pushed",
      ({ stderr }) => stderr,
    );
  await cbc.installPrePushHook(options);
  commit({ "add.sh": "echo $(($1 + $2))\n" });
  expect(await push()).toContain("cbc: A person must merge it, since its risk is medium.");
  const head = commit({ "README.md": "It adds.\n" });
  expect(await push()).toContain("became pull request #1");
  expect([await hosted.pulls(), hosted.all[0].armed]).toMatchObject([[{ state: "open", head }], undefined]);

  const moved = await project.colleaguePushes("main", { "NOTES.md": "A note\n" });
  commit({ "README.md": "It adds two numbers.\n" });
  expect(await push("+main")).toMatch(/The base has moved[^]*became pull request #1/);
  const [{ head: rebased }] = await hosted.pulls();
  expect([hosted.git("rev-parse", `${rebased}^`), hosted.git("show", `${rebased}:README.md`)]).toEqual([
    moved,
    "It adds two numbers.",
  ]);

  expect(await push("main:topic")).toBe("pushed");
  expect(await push(":main")).toContain("would delete main");
  env.ALLOW_DIRECT_MAIN_PUSH = "1";
  expect([await push("+main"), hosted.git("rev-parse", "main")]).toEqual(["pushed", project.git("rev-parse", "HEAD")]);
});
