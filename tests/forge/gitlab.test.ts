import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { ForgeBusyError } from "../../src/core/ports/forge.js";
import { init } from "../../src/index.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { makeProject } from "../support/project.js";
import { forgeContract } from "./contract.js";
import { operationOf } from "./gitlab-schemas.js";
import { startGitLab } from "./gitlab-server.js";
import { hostedProject } from "./hosted-project.js";

let server;
beforeAll(async () => {
  server = await startGitLab();
});
afterEach(() => {
  server.front.intercept = null;
  expect(server.violations.splice(0)).toEqual([]);
});
afterAll(() => server.stop());

forgeContract(() => server);

describe("GitLab's own ways", () => {
  let project;
  beforeAll(async () => {
    project = await hostedProject(server);
  });
  async function opened(branch, { colleaguePushes, forge, hosted } = project, body = "") {
    const commit = await colleaguePushes(branch, { [branch]: "" }, "main");
    const { number } = await forge.offer(branch, { title: branch, body });
    return { number, commit, pull: hosted.all[number - 1] };
  }

  test("a request or a reply that GitLab does not describe is a violation", async () => {
    const { hosted, forge } = project;
    const { number, commit, pull } = await opened("described");
    const home = `${server.front.url}/api/v4/projects/${encodeURIComponent(`${hosted.owner}/${hosted.repo}`)}`;
    for (const path of ["pulls", "merge_requests?head=main", "merge_requests?state=open", "issues/one"])
      await fetch(`${home}/${path}`);
    await fetch(`${home}/statuses/${commit}`, { method: "POST", body: "{}" });
    pull.state = "gone";
    await expect(forge.read(number)).rejects.toThrow("400");
    expect(server.violations.splice(0)).toEqual(
      [
        /no route/,
        /key: "head"/,
        /"opened"[^]*at state/,
        /issue_iid/,
        /"pending"[^]*at state/,
        /reply[^]*at state/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );

    const { reply } = operationOf("GET", new URL(`${home}/merge_requests/1/approvals`));
    expect(() => reply(200, { approved_by: [], approvers: [] })).toThrow('key: "approvers"');
    expect(() => reply(409, { message: "Conflict" })).toThrow("never answers 409");
  });

  test("a description runs no quick action", async () => {
    expect((await opened("quoted", project, "A test printed:\n/close\n/\rclose\n")).pull.state).toBe("open");
  });

  test("a pipeline that could not start has failed, even once our own status has made it pass", async () => {
    const { forge, hosted } = project;
    const { number, commit } = await opened("invalid");
    await hosted.report(commit, "success");
    const pipeline = hosted.startPipeline(commit, `refs/merge-requests/${number}/head`, []);
    expect(await forge.checks(commit, number)).toMatchObject([{ state: "passed" }, { state: "failed" }]);
    pipeline.yaml_errors = "jobs:test config contains unknown keys";
    await forge.setStatus(commit, "VERIFIED");
    expect((await forge.checks(commit, number))[1]).toMatchObject({ state: "failed", detail: pipeline.yaml_errors });
  });

  test("auto-merge is armed or disarmed only if GitLab shows it, and a merge under way is too late to stop", async () => {
    const { forge, hosted } = project;
    const [armed, other] = [await opened("armed"), await opened("not-armed")];
    await forge.arm(armed);
    hosted.isAutoMergeBroken = true;
    await expect(forge.arm(other)).rejects.toThrow(ForgeBusyError);
    await expect(forge.disarm(armed.number)).rejects.toThrow(ForgeBusyError);
    hosted.isAutoMergeBroken = false;
    armed.pull.state = "locked";
    for (const call of [forge.disarm, forge.close]) await expect(call(armed.number)).rejects.toThrow("being merged");
  });

  test("our own status is not the pipeline that a merge needs, and auto-merge would overlook a second pipeline", async () => {
    const open = await hostedProject(server, { required: null });
    const request = await opened("early", open);
    await open.forge.setStatus(request.commit, "VERIFIED");
    expect(await open.forge.arm(request)).toMatchObject({ outcome: "unguarded" });
    expect((await open.forge.read(request.number)).is_ready).toBe(true);
    open.hosted.required = ["ci"];
    expect((await open.forge.read(request.number)).is_ready).toBe(false);
    await open.hosted.report(request.commit, "success");
    expect((await open.forge.read(request.number)).is_ready).toBe(true);
    for (const ref of ["early", "refs/merge-requests/1/head"]) open.hosted.startPipeline(request.commit, ref, ["test"]);
    expect(await open.forge.arm(request)).toMatchObject({ outcome: "unguarded" });
    expect([request.pull.state, request.pull.armed]).toEqual(["open", null]);
  });

  function startMergedResults({ hosted }, pull, parent, jobs) {
    const message = `Merge ${hosted.pipelines.length}`;
    pull.mergedResult = hosted.git("commit-tree", hosted.mergedTree(pull), "-p", "main", "-p", parent, "-m", message);
    return hosted.startPipeline(pull.mergedResult, `refs/merge-requests/${pull.number}/merge`, jobs);
  }
  const statesOf = async ({ forge }, { commit, number }) =>
    (await forge.checks(commit, number)).map(({ state }) => state);

  test("a pipeline for merged results counts for the commit that it merges, and no other", async () => {
    const request = await opened("merged");
    await project.hosted.report(request.commit, "success");
    const other = (await opened("other")).commit;
    for (const [parent, states] of [
      [other, ["passed"]],
      [request.commit, ["passed", "pending"]],
      [other, ["passed", "pending"]],
    ]) {
      startMergedResults(project, request.pull, parent, ["ci"]);
      expect(await statesOf(project, request)).toEqual(states);
    }
  });

  test("a pipeline for merged results holds the merge after our own status has displaced it", async () => {
    const open = await hostedProject(server, { required: null });
    const { forge, hosted } = open;
    const request = await opened("displaced", open);
    const { commit, pull } = request;
    startMergedResults(open, pull, commit, ["test"]);
    expect(await forge.arm(request)).toMatchObject({ outcome: "unguarded" });
    await forge.setStatus(commit, "VERIFIED");
    expect(hosted.headPipeline(pull)).toMatchObject({ source: "external", status: "success" });

    expect(await statesOf(open, request)).toEqual(["pending"]);
    await hosted.failJob(pull.mergedResult, "1 test failed");
    expect(await forge.checks(commit, pull.number)).toMatchObject([
      { state: "failed", detail: expect.stringContaining("1 test failed") },
    ]);

    // A later one replaces it, and counts even before it shows a job.
    const later = Object.assign(startMergedResults(open, pull, commit, []), { status: "created" });
    expect(await statesOf(open, request)).toEqual(["pending"]);
    later.status = "success";
    hosted.addJob(later, { name: "test", status: "success" });
    expect(await statesOf(open, request)).toEqual(["passed"]);
  });

  test("a failed job is run again once, and one that may fail has passed", async () => {
    const { forge, hosted } = project;
    const { commit } = await opened("flaky");
    await hosted.failJob(commit, "");
    const [{ rerun_id }] = await forge.checks(commit);
    for (const _ of [1, 2]) await forge.rerun(rerun_id);
    expect(await forge.checks(commit)).toMatchObject([{ state: "pending" }]);
    await hosted.failJob(commit, "");
    await forge.rerun(rerun_id);
    expect(await forge.checks(commit)).toMatchObject([{ state: "failed", rerun_id: null }]);
    hosted.jobsOn(commit)[0].allow_failure = true;
    expect(await forge.checks(commit)).toMatchObject([{ state: "passed" }]);
  });

  test("no approval counts that is the author's or a bot's, typed as a comment, reset, or of an earlier commit", async () => {
    const { forge, hosted } = project;
    const { number, commit, pull } = await opened("approved");
    for (const login of ["robot", "service"]) await hosted.review(number, login, "APPROVE");
    hosted.note(pull, "colleague", "approved this merge request");
    expect(await forge.approver(number, commit)).toBeNull();
    await hosted.review(number, "colleague", "APPROVE");
    const later = await project.colleaguePushes("approved", { more: "" });
    expect([await forge.approver(number, commit), await forge.approver(number, later)]).toEqual(["colleague", null]);
    pull.approvals.clear();
    expect(await forge.approver(number, commit)).toBeNull();
  });

  test("a request for changes that withdraws an approval still stands, without internal notes", async () => {
    const { number, pull } = await opened("withdrawn");
    await project.hosted.review(number, "colleague", "APPROVE");
    project.hosted.note(pull, "colleague", "For the team alone.", { internal: true });
    await project.hosted.review(number, "colleague", "REQUEST_CHANGES", null, { text: "Not so." });
    expect(await project.forge.changeRequest(number, [])).toMatchObject({ reason: "Not so." });
  });

  test("a user who may not merge leaves that to a person, and a rate limit says when to come back", async () => {
    const request = await opened("developer");
    project.hosted.mayMerge = false;
    expect(await project.forge.arm(request)).toMatchObject({ outcome: "refused" });
    server.front.intercept = () => ({
      status: 429,
      headers: { "retry-after": "600" },
      body: Buffer.from("Retry later"),
    });
    const error = await project.forge.read(1).catch((thrown) => thrown);
    expect([error instanceof ForgeBusyError, Date.parse(error.retryAt) > Date.now() + 300_000]).toEqual([true, true]);
  });
});

test("init leaves a pipeline that exists alone, and says that it lacks the job", async () => {
  const { options, read } = makeProject({ ".gitlab-ci.yml": "test: { script: [make] }\n", "package-lock.json": "" });
  const made = await init({ ...options, gitlab: true, action: "shop/cbc@1.0" });
  expect([made.pipeline, read(".gitlab-ci.yml")]).toMatchObject([
    { includes_job: false },
    "test: { script: [make] }\n",
  ]);
  const { variables, before_script } = parse(read(".gitlab/cbc.yml")).cbc;
  expect([variables.CBC_REF, before_script.at(-1)]).toEqual(["1.0", "npm ci"]);
});

test("the job that init writes holds a risky change until it is approved, and leaves its reports", async () => {
  const files = { "cbc.yaml": "checks: sh tests/check.sh\npolicy: { protected_paths: [add.sh] }\n" };
  const project = await hostedProject(server, { files });
  const { hosted, forge, git, read } = project;
  await init({ ...project.options, gitlab: true });
  const [{ local }] = parse(read(".gitlab-ci.yml")).include;
  const { script, artifacts } = parse(read(local)).cbc;

  const commit = await project.colleaguePushes("risky", { "add.sh": "echo $(($1 + $2))\n", "docs/a.md": "" }, "main");
  const { number } = await forge.offer("risky", { title: "Add", body: "" });
  await project.online("fetch", "--quiet", "origin");
  git("checkout", "--quiet", commit);
  const env = {
    ...{ ...project.env, cbc_folder: PACKAGE_ROOT, GITLAB_CI: "true", CI_SERVER_URL: server.front.url },
    ...{ CI_COMMIT_SHA: commit, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "", CI_MERGE_REQUEST_TARGET_BRANCH_SHA: "" },
    ...{ CI_MERGE_REQUEST_IID: String(number), CI_MERGE_REQUEST_DIFF_BASE_SHA: git("rev-parse", "main") },
    CI_MERGE_REQUEST_PROJECT_PATH: join(hosted.owner, hosted.repo),
  };
  const runJob = () =>
    promisify(execFile)("sh", ["-c", script.join("\n")], { cwd: project.root, env }).then(
      () => 0,
      ({ code }) => code,
    );
  expect(await runJob()).toBe(5);
  expect([read(artifacts.reports.junit), JSON.parse(read(artifacts.reports.codequality))]).toEqual([
    expect.stringContaining('name="gate" time="0"><failure'),
    expect.any(Array),
  ]);
  await hosted.review(number, "colleague", "APPROVE");
  expect(await runJob()).toBe(0);
});
