// A real Gitea on loopback. cbc is "robot", who owns the repositories; "colleague" may push to main; "visitor" may only read.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, writeFileSync } from "node:fs";
import { request as send } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { remove } from "../../src/system/files.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { until } from "../support/shell-project.js";
import { serve } from "./loopback.js";

export const GITEA = join(PACKAGE_ROOT, ".tools/forge-programs/bin/gitea");
const PASSWORD = "only-for-this-test";
const NOBODY = 65_534;

const settings = (folder, url) => `
WORK_PATH = ${folder}
[server]
PROTOCOL = http+unix
HTTP_ADDR = ${folder}/socket
ROOT_URL = ${url}/
OFFLINE_MODE = true
DISABLE_SSH = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$32
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = true
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = error
`;

/** Plays a runner, over Gitea's own protocol: takes the repository's next job, and fails it with this log. */
async function failNextJob(url, registration, log) {
  let login = {};
  async function call(method, body) {
    const request = {
      method: "POST",
      headers: { "content-type": "application/json", ...login },
      body: JSON.stringify(body),
    };
    const reply = await fetch(`${url}/api/actions/runner.v1.RunnerService/${method}`, request);
    if (!reply.ok) throw new Error(`${method}: ${await reply.text()}`);
    return reply.json();
  }
  const { runner } = await call("Register", { name: "runner", token: registration, labels: ["any"] });
  login = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };
  let task;
  await until(async () => ({ task } = await call("FetchTask", {})).task);
  const time = new Date().toISOString();
  await call("UpdateLog", {
    taskId: task.id,
    rows: log.split("\n").map((content) => ({ time, content })),
    noMore: true,
  });
  await call("UpdateTask", { state: { id: task.id, result: "RESULT_FAILURE", stoppedAt: time } });
}

export async function startGitea() {
  // Gitea refuses root, and another user can reach neither the tests' own folder nor, perhaps, this checkout.
  const folder = mkdtempSync("/tmp/cbc-gitea-");
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const [program, config] = [join(folder, "gitea"), join(folder, "app.ini")];
  const front = await serve(async ({ method, url, headers, body }) => {
    const outgoing = send({ socketPath: join(folder, "socket"), method, path: url.pathname + url.search, headers });
    const [reply] = await once(outgoing.end(body), "response").catch(() => []);
    return reply
      ? { status: reply.statusCode, headers: reply.headers, body: await buffer(reply) }
      : { status: 502, body: {} };
  });
  copyFileSync(GITEA, program);
  writeFileSync(config, settings(folder, front.url));
  if (user.uid) for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);

  const options = { ...user, cwd: folder, env: { PATH: "/usr/local/bin:/usr/bin:/bin", HOME: folder, USER: "git" } };
  const manage = (...args) => execFileSync(program, ["--config", config, ...args], { ...options, stdio: "pipe" });
  manage("migrate");
  manage(
    "admin",
    "user",
    "create",
    "--admin",
    "--username",
    "keeper",
    "--password",
    PASSWORD,
    "--email",
    "keeper@example.invalid",
  );
  const child = spawn(program, ["--config", config, "web"], { ...options, stdio: "ignore" });
  const ended = once(child, "exit");

  async function api(login, method, path, body) {
    const headers = { authorization: `Basic ${btoa(`${login}:${PASSWORD}`)}`, "content-type": "application/json" };
    const reply = await fetch(`${front.url}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${text}`);
    return text && JSON.parse(text);
  }
  await until(() => child.exitCode !== null || api("keeper", "GET", "/version").catch(() => false));
  for (const username of ["robot", "colleague", "visitor"])
    await api("keeper", "POST", "/admin/users", {
      username,
      password: PASSWORD,
      email: `${username}@example.invalid`,
      must_change_password: false,
    });
  const { sha1: token } = await api("robot", "POST", "/users/robot/tokens", {
    name: "cbc",
    scopes: ["write:repository", "read:issue"],
  });

  let made = 0;
  async function createRepository() {
    const repo = `project-${++made}`;
    const as = (login, method, path, body) => api(login, method, `/repos/robot/${repo}${path}`, body);
    await api("robot", "POST", "/user/repos", { name: repo, default_branch: "main" });
    await as("robot", "PUT", "/collaborators/colleague", { permission: "write" });
    return {
      owner: "robot",
      repo,
      addressFor: (login) => `${front.url.replace("//", `//${login}:${PASSWORD}@`)}/robot/${repo}.git`,
      // Gitea learns of a push a moment after it, and a repository that it thinks empty has no pull requests.
      hasCommits: async () => !(await as("robot", "GET", "")).empty,
      protect: (required) =>
        as("robot", "POST", "/branch_protections", {
          rule_name: "main",
          enable_push: true,
          enable_push_whitelist: true,
          push_whitelist_usernames: ["colleague"],
          enable_status_check: true,
          status_check_contexts: required,
        }),
      report: (sha, state, description = "") =>
        as("colleague", "POST", `/statuses/${sha}`, { context: "ci", state, description }),
      statuses: async (sha) =>
        (await as("robot", "GET", `/commits/${sha}/status`)).statuses.map(
          ({ context, status }) => `${context} ${status}`,
        ),
      pulls: async () =>
        (await as("robot", "GET", "/pulls?state=all&sort=oldest")).map(
          ({ number, state, merged, head, title, body }) => ({
            number,
            state: merged ? "merged" : state,
            head: head.sha,
            branch: head.label,
            title,
            body,
          }),
        ),
      openIssue: async (title, body) => (await as("visitor", "POST", "/issues", { title, body })).number,
      failJob: async (_sha, log) =>
        failNextJob(front.url, (await as("robot", "POST", "/actions/runners/registration-token")).token, log),
      review: (number, login, event, commit_id, { text = "Read.", comments = [] } = {}) =>
        as(login, "POST", `/pulls/${number}/reviews`, {
          event: event === "APPROVE" ? "APPROVED" : event,
          commit_id,
          body: text,
          comments: comments.map(({ path, line, side, text: body }) => ({
            path,
            body,
            [side === "old" ? "old_position" : "new_position"]: line,
          })),
        }),
    };
  }

  async function stop() {
    child.kill("SIGKILL");
    await ended;
    await front.stop();
    remove(folder);
  }
  return { kind: "gitea", front, token, createRepository, stop };
}
