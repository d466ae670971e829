import { afterAll, expect, test } from "vitest";
import * as cbc from "../../src/index.js";
import { runEvents } from "../../src/library/queries/run-record.js";
import { eventsIn, startServer, TOKEN } from "../support/server.js";
import { FIX, shellProject } from "../support/shell-project.js";

const CONFIG = { agent: "fixer", agents: { fixer: { program: "command", command: FIX } }, reviewer: "none" };
const CHECKS = { "cbc.yaml": "checks: sh tests/check.sh\n" };
const bearer = (token) => ({ authorization: `Bearer ${token}` });

const [listed, unlisted] = [shellProject(CONFIG, CHECKS), shellProject(CONFIG, CHECKS)];
const options = { ...listed.options, env: { ...listed.env, CBC_API_TOKEN: TOKEN } };
const ours = await cbc.solve("Add properly", options);
const theirs = await cbc.solve("Unlisted business", { ...options, repository: unlisted.root });
const server = await startServer({ ...listed, options }, { work: false });
afterAll(() => server.stop());

test("no route shows or changes a run of a repository that the server does not list", async () => {
  const { paths } = (await server.get("/openapi.json")).body;
  const { patch } = (await runEvents(theirs.run_id, options)).find((event) => "patch" in event);
  const { seq: head } = (await cbc.events(0, options)).at(-1);
  const bodies = {
    goal: { goal: "Another goal" },
    revise: { text: "Change it" },
    tasks: { goal: "A goal", repository: unlisted.root },
  };
  const signs = new RegExp(`${theirs.run_id}|${unlisted.root}|Unlisted`, "i");
  const answers = [];
  async function textOf(response) {
    if (response.headers.get("content-type") !== "text/event-stream") return response.text();
    const { seq } = await cbc.addToken(`marks-the-end-${answers.length}`, "viewer", options);
    return JSON.stringify(await eventsIn(response, seq));
  }
  for (const [route, methods] of Object.entries(paths)) {
    for (const method of Object.keys(methods)) {
      for (const id of route.includes("{id}") ? [theirs.run_id, theirs.task_id] : [null]) {
        const body = method === "post" ? JSON.stringify(bodies[route.split("/").at(-1)] ?? {}) : undefined;
        const path = route.replace("{id}", id).replace("{hash}", patch) + (route === "/ledger" ? "?limit=1000" : "");
        const response = await server.call(path, { method, body, headers: { "content-type": "application/json" } });
        answers.push({ route, id, status: response.status, text: response.ok ? await textOf(response) : "" });
      }
    }
  }
  expect(answers.length).toBeGreaterThan(50);
  expect(answers.filter(({ text }) => signs.test(text))).toEqual([]);
  expect(answers.find(({ route }) => route === "/events").text).toContain(ours.run_id);
  // With no mirror set, that route refuses before it looks for the run.
  expect(answers.filter(({ id, route, status }) => id && status !== (route.endsWith("/mirror") ? 409 : 404))).toEqual(
    [],
  );
  expect((await cbc.events(head, options)).filter(({ task_id }) => task_id !== "")).toEqual([]);
});

test("lists, pages and figures are those of the listed repositories", async () => {
  expect((await server.get("/runs?limit=1")).body).toMatchObject({
    runs: [{ run_id: ours.run_id }],
    next_before: null,
  });
  expect((await server.get("/status")).body.counts).toEqual({ [ours.state]: 1 });
  expect((await server.get("/figures")).body.total).toMatchObject({ runs: 1, judged: 1 });
  expect(await (await server.call("/metrics")).text()).toContain("cbc_runs_total 1\n");
  const { seq } = (await runEvents(ours.run_id, options)).at(-1);
  await cbc.stop(options);
  expect((await server.get(`/ledger?after=${seq}&limit=1`)).body.events).toMatchObject([{ task_id: "" }]);
});

test("a repository that is listed by its address has the tasks that were given that address", async () => {
  const address = `file://${unlisted.root}`;
  const { run_id } = await cbc.submit({ ...options, goal: "Add properly", repository: address });
  const other = await startServer({ ...listed, options }, { work: false, repositories: [`${address}/`] });
  expect((await other.get("/runs")).body.runs).toMatchObject([{ run_id }]);
  await other.stop();
});

test("the start-up token ends with the first named token, and never comes back", async () => {
  const project = shellProject(CONFIG, CHECKS);
  const first = await startServer(project, { work: false });
  const headers = bearer(new URL(first.link).hash.replace("#token=", ""));
  const stream = await first.call("/events", { headers });
  expect(stream.status).toBe(200);
  await cbc.addToken("dana", "approver", project.options);
  expect(await eventsIn(stream)).toEqual([]);
  await cbc.revokeToken("dana", project.options);
  expect((await first.get("/runs", headers)).status).toBe(401);
  await first.stop();
  const second = await startServer(project, { work: false });
  expect([second.link.includes("token="), (await second.get("/runs", headers)).status]).toEqual([false, 401]);
  await second.stop();
});

test("a revoked token's queued tasks wait for a person", async () => {
  const project = shellProject(CONFIG, CHECKS);
  const submit = (by) => cbc.submit({ ...project.options, goal: "Add properly", by: `${by} (token)` });
  const stateOf = async ({ run_id }) => (await cbc.show(run_id, project.options)).state;
  for (const name of ["dana", "lee"]) await cbc.addToken(name, "submitter", project.options);
  const [early, other] = [await submit("dana"), await submit("lee")];
  await cbc.revokeToken("dana", project.options);
  expect([await stateOf(early), await stateOf(other)]).toEqual(["waiting_human", "queued"]);

  // Its request was under way during the revocation.
  const late = await submit("dana");
  await cbc.addToken("dana", "submitter", project.options);
  await cbc.resumeTask(early.run_id, project.options);
  const { results } = await cbc.work({ ...project.options, once: true });
  expect(results.map(({ run_id, changed_files }) => [run_id, changed_files.length > 0])).toEqual([
    [early.run_id, true],
    [other.run_id, true],
    [late.run_id, false],
  ]);
  expect(results[2].state_reason).toContain("dana (token) asked for it, and is revoked");
});
