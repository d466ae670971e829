import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { addToken, events, listTokens, revokeToken, verifyLedger } from "../../src/index.js";
import { openLog } from "../../src/system/log.js";
import { eventsIn, startServer, TOKEN } from "../support/server.js";
import { FIX, shellProject } from "../support/shell-project.js";

const made = shellProject(
  { agent: "fixer", agents: { fixer: { program: "command", command: FIX } }, reviewer: "none" },
  { "cbc.yaml": "checks: sh tests/check.sh\n" },
);
const project = { ...made, options: { ...made.options, env: { ...made.env, CBC_API_TOKEN: TOKEN } } };
const { options } = project;
const lines = [];
const log = openLog(options.env, { write: (line) => lines.push(line) });
const server = await startServer(project, { work: false, log });
afterAll(() => server.stop());

const tokens = {};
for (const role of ["viewer", "submitter", "approver"])
  tokens[role] = (await addToken(`a-${role}`, role, options)).token;

async function ask(token, method, path, body, at = server) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await at.call(path, { method, headers, ...(body && { body: JSON.stringify(body) }) });
  return { status: response.status, body: await response.json() };
}

test("each role is refused every route that is above it", async () => {
  const { paths } = (await server.get("/openapi.json")).body;
  const posts = Object.keys(paths).filter((path) => paths[path].post);
  const openTo = async (role) => {
    const open = [];
    // The body is one that no route takes, so nothing is done.
    for (const path of posts)
      if ((await ask(tokens[role], "POST", path.replace("{id}", "x"), { unknown: 1 })).status !== 403) open.push(path);
    return open;
  };
  expect(await openTo("viewer")).toEqual([]);
  expect((await openTo("submitter")).sort()).toEqual(["/map", "/proposals", "/tasks"]);
  expect(await openTo("approver")).toEqual(posts);
  expect((await ask(tokens.viewer, "GET", "/me")).body).toEqual({ name: "a-viewer", role: "viewer" });
  expect((await server.get("/me")).body).toEqual({ name: null, role: "approver" });
});

test("the ledger says who submitted and who approved, and nobody can be named by another", async () => {
  const { run_id } = (await ask(tokens.submitter, "POST", "/tasks", { goal: "Fix addition" })).body;
  expect(await (await server.call("/metrics")).text()).toContain('cbc_tasks{state="queued"} 1\n');
  await project.drain();
  const approve = (body) => ask(tokens.approver, "POST", `/runs/${run_id}/approve`, body);
  expect((await approve({ by: "a-viewer" })).status).toBe(403);
  expect((await approve({})).body).toMatchObject({ state: "completed", approved_by: "a-approver (token)" });

  const ledger = await events(0, options);
  expect(ledger.find(({ type }) => type === "task_created").metadata).toEqual({ submitted_by: "a-submitter (token)" });
  for (const token of Object.values(tokens)) expect(JSON.stringify([ledger, lines])).not.toContain(token);
  expect((await verifyLedger(options)).intact).toBe(true);
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ level: "info", path: `/runs/${run_id}/approve`, status: 200, caller: "a-approver" }),
  );

  await server.get("/made/up");
  const metrics = await (await server.call("/metrics")).text();
  for (const sample of ['cbc_tasks{state="completed"} 1', "cbc_runs_verified_total 1", "cbc_store_up 1"])
    expect(metrics).toContain(`\n${sample}\n`);
  expect(metrics).toContain('_count{method="POST",route="/runs/:id/approve",status="403"} 3\n');
  expect(metrics).not.toContain("made/up");
});

test("a revoked token is refused, its stream ends, and its name is free again", async () => {
  const { token, seq } = await addToken("dana", "viewer", options);
  await expect(addToken("Dana", "approver", options)).rejects.toThrow("has a token already");
  await expect(addToken("dana (token)", "viewer", options)).rejects.toThrow("cannot name a token");
  const stream = await server.call(`/events?after=${seq}`, { headers: { authorization: `Bearer ${token}` } });
  await revokeToken("dana", options);
  expect(await eventsIn(stream)).toEqual([]);
  expect((await listTokens(options)).map(({ name }) => name)).not.toContain("dana");

  const second = await addToken("dana", "submitter", options);
  expect((await ask(token, "GET", "/me")).status).toBe(401);
  const anew = await server.call(`/events?after=${seq}`, { headers: { authorization: `Bearer ${second.token}` } });
  expect((await eventsIn(anew, second.seq)).map(({ type }) => type)).toEqual(["token_revoked", "token_added"]);
});

test("with named tokens none is generated, and an approval that is under way outlasts a shutdown", async () => {
  const { run_id } = (await server.post("/tasks", { goal: "Fix addition again" })).body;
  await project.drain();
  const own = await startServer(project, {
    work: false,
    env: made.env,
    onEvent: ({ type }) => type === "approval_granted" && void own.stop(),
  });
  expect(own.link).not.toContain("token");
  expect(existsSync(join(made.env.CBC_HOME, "api-token"))).toBe(false);
  expect((await ask(tokens.approver, "POST", `/runs/${run_id}/approve`, {}, own)).body.state).toBe("completed");
  await own.closed;
});

test("`cbc token add` prints the token alone", async () => {
  const { stdout } = await project.cli(["token", "add", "robot", "--role", "submitter"]);
  expect((await ask(stdout.trim(), "GET", "/me")).body).toEqual({ name: "robot", role: "submitter" });
});

test.each([
  ["json", /^\{"time":"[^"]+","level":"warn","message":"a\\n\\u009bb","key":"\[redacted\]"\}\n$/],
  ["text", /^\S+ warn {2}a\\n\\u009bb key="\[redacted\]"\n$/],
])("a %s log keeps to one inert line, and hides secrets", (CBC_LOG_FORMAT, line) => {
  let written = "";
  const variables = { CBC_LOG_FORMAT, CBC_LOG_LEVEL: "warn", MY_SECRET: 'a "quoted" 1' };
  const own = openLog(variables, { write: (text) => (written += text) });
  own.info("left out");
  own.warn("a\n\x9bb", { key: variables.MY_SECRET, absent: undefined });
  expect(written).toMatch(line);
});
