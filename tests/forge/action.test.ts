import { execFile, spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { readOperatorConfig } from "../../src/config/operator-config.js";
import { ciArtifact, init, verifyAttestation } from "../../src/index.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { has } from "../support/needs.js";
import { makeProject, scratchFolder, writeFiles } from "../support/project.js";
import { startGitHub } from "./github-server.js";
import { hostedProject } from "./hosted-project.js";

const ACTIONLINT = join(PACKAGE_ROOT, ".tools/forge-programs/bin/actionlint");
const ours = (path) => readFileSync(join(PACKAGE_ROOT, path), "utf8");
const action = parse(ours("action.yml"));

describe.runIf(has(ACTIONLINT))("actionlint", () => {
  /** With the Action beside the workflow, its own file and the workflow's inputs are checked too. */
  function lint(workflow) {
    const { root, write } = makeProject({ ".github/workflows/one.yml": workflow });
    write({ ".github/workflows/two.yml": workflow.replace(/uses: OWNER.*/, "uses: ./") });
    cpSync(join(PACKAGE_ROOT, "action.yml"), join(root, "action.yml"));
    const { status, stdout } = spawnSync(ACTIONLINT, [], { cwd: root, encoding: "utf8" });
    return { status, stdout };
  }

  test.each([[[]], [["package-lock.json", "uv.lock", "go.sum"]], [["yarn.lock", "requirements.txt"]]])(
    "passes what init writes for %j",
    async (lockfiles) => {
      const { options, read } = makeProject(Object.fromEntries(lockfiles.map((name) => [name, ""])));
      await init({ ...options, github: true });
      const workflow = read(".github/workflows/cbc.yml");
      expect(parse(workflow).jobs.gate.steps.filter(({ run }) => run)).toHaveLength(lockfiles.length);
      expect(parse(workflow).on).toContain("merge_group");
      expect(lint(workflow)).toEqual({ status: 0, stdout: "" });
    },
  );

  test("passes what init writes for an Enterprise Server, whose refusal of the Action's upload fails no job", async () => {
    const { options, read, beside } = makeProject({ "README.md": "" });
    await init({
      ...options,
      github: true,
      config: beside("config.yaml", { forge: { url: "https://git.example.org" } }),
    });
    const workflow = read(".github/workflows/cbc.yml");
    expect(parse(workflow).jobs.gate.steps.slice(-2)).toMatchObject([
      { with: { artifact: "" } },
      { uses: "actions/upload-artifact@v3-node20" },
    ]);
    expect(lint(workflow)).toEqual({ status: 0, stdout: "" });
    expect(action.runs.steps.filter(({ uses }) => uses)).toMatchObject([
      { uses: "actions/upload-artifact@v4", "continue-on-error": expect.stringContaining("server_url !=") },
    ]);
  });

  test("passes the dispatcher and the workflow that it dispatches", async () => {
    const { options, root, read, write } = makeProject({ "package-lock.json": "" });
    expect((await init({ ...options, github: true })).remediation).toBeUndefined();
    const { remediation } = await init({ ...options, remediation: true });
    write({ "action/setup/action.yml": ours("action/setup/action.yml") });
    const [dispatcher, job, config] = remediation.map(({ file }) => file.slice(root.length + 1));
    for (const [index, path] of [dispatcher, job].entries()) {
      expect(read(path)).toContain(`--config ${config}`);
      write({
        [`.github/workflows/${index}.yml`]: read(path).replace(/uses: OWNER[^/]*\/[^/]*(.*)@main/, "uses: .$1"),
      });
    }
    expect(spawnSync(ACTIONLINT, [], { cwd: root, encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
    expect(readOperatorConfig(join(root, config), {})).toMatchObject({ delivery: "pull-request" });
  });

  test("passes the manual's workflow, and not one with an input that the Action lacks", () => {
    const [, workflow] = /```yaml\n(on: [^]*?)```/.exec(ours("docs/ci.md"));
    expect(lint(workflow)).toEqual({ status: 0, stdout: "" });
    expect(lint(`${workflow}        with: { risk: low }\n`).stdout).toContain('input "risk" is not defined');
  });
});

describe("the Action, on a shallow checkout and with bubblewrap blocked", () => {
  let server;
  let project;
  beforeAll(async () => {
    server = await startGitHub();
    const files = {
      "cbc.yaml": "checks: sh tests/check.sh\npolicy: { protected_paths: [add.sh] }\n",
      "add.sh": "echo $(($2 + $1))\n",
    };
    project = await hostedProject(server, { files });
  });
  afterAll(() => server.stop());

  /** Opens a pull request, lets main move on, and makes the trial merge as GitHub does. */
  async function pullRequest(branch, edits) {
    const { hosted, forge, colleaguePushes } = project;
    const stale = hosted.git("rev-parse", "main");
    const sha = await colleaguePushes(branch, edits, "main");
    const { number } = await forge.offer(branch, { title: branch, body: "" });
    await colleaguePushes("main", { [`${branch}.md`]: "Other work\n" });
    const merge = hosted.git("commit-tree", hosted.mergedTree({ head: sha }), "-p", "main", "-p", sha, "-m", "Merge");
    hosted.git("update-ref", `refs/pull/${number}/merge`, merge);
    return { number, merge, head: { sha }, base: { ref: "main", sha: stale } };
  }

  /** Plays the runner for the steps that have an id. The others build cbc and upload. */
  async function runAction(
    pull_request,
    { commit = pull_request.merge, event = "pull_request", payload = { pull_request } } = {},
  ) {
    const temp = scratchFolder();
    const cwd = join(temp, "checkout");
    mkdirSync(cwd);
    const git = project.gitIn(cwd);
    await git("init", "--quiet");
    await git("fetch", "--quiet", "--depth=1", project.hosted.addressFor("visitor"), commit);
    await git("checkout", "--quiet", commit);
    await git("remote", "add", "origin", `${server.front.url}/robot/${project.hosted.repo}.git`);
    writeFiles(temp, {
      "event.json": JSON.stringify(payload),
      "bin/bwrap": "#!/bin/sh\necho 'Permission denied' >&2; exit 1\n",
    });
    chmodSync(join(temp, "bin/bwrap"), 0o755);

    const context = { github: { token: server.token, event: payload }, inputs: {}, steps: {} };
    const valueAt = (path) => path.split(".").reduce((part, key) => part?.[key], context);
    const expanded = (text) =>
      text.replace(/\$\{\{ (.*?) \}\}/g, (_, paths) => paths.split(" || ").map(valueAt).find(Boolean) ?? "");
    for (const [name, input] of Object.entries(action.inputs)) context.inputs[name] = expanded(input.default);
    const runner = {
      ...{
        HOME: temp,
        RUNNER_TEMP: temp,
        PATH: join(temp, "bin") + delimiter + process.env.PATH,
        GITHUB_ACTION_PATH: PACKAGE_ROOT,
      },
      ...{
        GITHUB_SERVER_URL: server.front.url,
        GITHUB_REPOSITORY: `robot/${project.hosted.repo}`,
        GITHUB_SHA: pull_request.merge,
      },
      ...{
        GITHUB_EVENT_NAME: event,
        GITHUB_EVENT_PATH: join(temp, "event.json"),
        GITHUB_STEP_SUMMARY: join(temp, "summary"),
      },
    };
    const written = (name) => (existsSync(join(temp, name)) ? readFileSync(join(temp, name), "utf8") : "");
    let ending;
    for (const { id, run, env } of action.runs.steps.filter((step) => step.id)) {
      const own = Object.fromEntries(Object.entries(env).map(([name, text]) => [name, expanded(text)]));
      ending = await promisify(execFile)("bash", ["-c", run], {
        cwd,
        env: { ...runner, ...own, GITHUB_OUTPUT: join(temp, id) },
      }).catch((error) => error);
      context.steps[id] = {
        outputs: Object.fromEntries([...written(id).matchAll(/^(\w+)=(.*)/gm)].map((match) => match.slice(1))),
      };
      if (ending.code) break;
    }
    const outputs = Object.fromEntries(
      Object.entries(action.outputs).map(([name, { value }]) => [name, expanded(value)]),
    );
    return {
      code: ending.code ?? 0,
      log: ending.stdout,
      summary: written("summary"),
      base: context.steps.base.outputs.base,
      cwd,
      ...outputs,
    };
  }

  test("holds a risky change until someone with write access has approved that commit", async () => {
    const pull = await pullRequest("risky", { "add.sh": "echo $(($1 + $2))\n" });
    const held = await runAction(pull);
    expect(held).toMatchObject({
      code: 5,
      outcome: "held",
      risk: "high",
      base: project.hosted.git("rev-parse", "main"),
    });
    expect([held.log, held.summary]).toEqual([
      expect.stringContaining("::error title=cbc%3A held"),
      expect.stringContaining("not isolated"),
    ]);

    await project.hosted.review(pull.number, "colleague", "APPROVE", pull.head.sha);
    const { code, reports, cwd } = await runAction(pull);
    expect([code, readdirSync(reports).sort()]).toEqual([
      0,
      ["attestation.json", "findings.sarif", "junit.xml", "result.json", "run_ledger.json"],
    ]);
    expect((await ciArtifact(join(reports, "run_ledger.json"))).ci.reason).toBe("verified, and approved by colleague");
    expect(await verifyAttestation(join(reports, "attestation.json"), { repository: cwd })).toMatchObject({
      valid: true,
    });

    project.write({ "add.sh": "echo $(($1 + $2)) # Not what was approved.\n" });
    const job = {
      ...{
        GITHUB_EVENT_PATH: project.beside("event.json", { pull_request: pull }),
        GITHUB_SERVER_URL: server.front.url,
      },
      GITHUB_REPOSITORY: `robot/${project.hosted.repo}`,
    };
    const other = await project.cli(["ci", "--isolation", "off"], { env: { ...project.env, ...job } });
    expect(other).toMatchObject({ code: 5, stderr: expect.stringContaining("not the pull request's commit") });
    expect(server.violations).toEqual([]);
  });

  test("judges a merge queue's own commit, where an approval counts if that holds nothing more", async () => {
    const { hosted } = project;
    const pull = await pullRequest("queued", { "add.sh": "echo $(($1 + $2 + 0))\n" });
    const { commit, branch } = hosted.queueCommit(hosted.all[pull.number - 1]);
    const base_sha = hosted.git("rev-parse", "main");
    const inQueue = (head_sha) =>
      runAction(
        { merge: head_sha },
        { event: "merge_group", payload: { merge_group: { head_sha, head_ref: branch, base_sha } } },
      );
    await hosted.review(pull.number, "colleague", "APPROVE", pull.head.sha);
    expect(await inQueue(commit)).toMatchObject({ code: 0, verdict: "VERIFIED", risk: "high", base: base_sha });
    const more = await project.colleaguePushes("more", { "more.md": "More\n" }, branch.replace("refs/heads/", ""));
    expect(await inQueue(more)).toMatchObject({ code: 5 });
  });

  test("fails a wrong change, from its own commit too, and never runs where a fork could reach secrets", async () => {
    const pull = await pullRequest("wrong", { "add.sh": "echo '::add-mask::x' >&2; echo 0\n" });
    await project.hosted.review(pull.number, "colleague", "APPROVE", pull.head.sha);
    const { log, ...refused } = await runAction(pull, { commit: pull.head.sha });
    expect(refused).toMatchObject({ code: 1, verdict: "FALSIFIED", outcome: "refused", base: pull.base.sha });
    const obeyed = log.replace(/::stop-commands::(.*)\n[^]*::\1::\n/, "");
    expect(obeyed).toMatch(/^(::(error|warning|notice) title=cbc%3A .*\n)+$/);
    expect(await runAction(pull, { event: "pull_request_target" })).toMatchObject({ code: 2, verdict: "" });
  });
});
