import { statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startCli } from "../support/project.js";
import { staffedProject, startServer, TOKEN } from "../support/server.js";

const project = staffedProject();
const server = await startServer(project, {
  work: false,
  allowHosts: ["cbc.example.test"],
  allowOrigins: ["https://tools.example.test/"],
});
afterAll(() => server.stop());
const refusal = (status, message) => ({
  status,
  body: { error: { message: expect.stringContaining(message), hint: expect.any(String) } },
});

test("every route in the OpenAPI document but /health needs the token", async () => {
  const { body: document } = await server.get("/openapi.json");
  const routes = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path.replace(/\{\w+\}/g, "x")]),
  );
  expect(routes.length).toBeGreaterThan(30);
  for (const headers of [{}, { authorization: "Bearer wrong" }, { authorization: TOKEN }]) {
    const open = [];
    for (const [method, path] of [...routes, ["GET", "/openapi.json"]])
      if ((await fetch(server.url + path, { method, headers })).status !== 401) open.push(path);
    expect(open).toEqual(["/health"]);
  }
});

test("the OpenAPI document has the schemas of runs and events, and every reference resolves", async () => {
  const { body: document } = await server.get("/openapi.json");
  const { schemas } = document.components;
  expect(schemas.Run.properties.verification.properties.status.enum).toContain("UNPROVEN");
  expect(schemas.Event.anyOf.flatMap(({ properties }) => properties.type.enum)).toContain("verdict_reached");
  const references = [...JSON.stringify(document).matchAll(/"\$ref":"([^"]+)"/g)].map(([, target]) => target);
  expect(references.length).toBeGreaterThan(0);
  expect(references.filter((target) => !schemas[target.replace("#/components/schemas/", "")])).toEqual([]);
});

test.each([
  ["localhost:8765", 200],
  ["[::1]:8765", 200],
  ["CBC.example.test", 200],
  ["other.example.test", 403],
  ["127.0.0.1.example.test", 403],
  ["192.0.2.1", 403],
])("the Host header %s gives %i", async (host, status) => {
  expect(await server.statusAs(host)).toBe(status);
});

test("only our own pages, and listed sites, may call", async () => {
  const from = async (origin, init) => {
    const { status, headers } = await server.call("/runs", { ...init, headers: { origin } });
    return [status, headers.get("access-control-allow-origin")];
  };
  expect(await from(server.url)).toEqual([200, null]);
  expect(await from("https://tools.example.test")).toEqual([200, "https://tools.example.test"]);
  expect(await from("https://tools.example.test", { method: "OPTIONS" })).toEqual([204, "https://tools.example.test"]);
  for (const origin of ["https://other.example.test", "null", "http://127.0.0.1:1"])
    expect(await from(origin)).toEqual([403, null]);
});

test("a request can name no command, file, limit, agent or folder of its own", async () => {
  const extras = ["agent_command", "agentCommand", "verify", "config", "isolation", "taskFile", "max_cost_usd", "env"];
  for (const key of extras) {
    expect(await server.post("/tasks", { goal: "Fix it", [key]: "x" })).toEqual(refusal(400, key));
    expect(await server.post("/tasks/x/release", { [key]: "x" })).toEqual(refusal(400, key));
  }
  for (const agent of ["command", "claude", "fixer,fixer", "constructor"])
    expect(await server.post("/tasks", { goal: "Fix it", agent })).toEqual(refusal(403, "names no builder"));
  for (const repository of [project.outside, `${project.root}/..`])
    expect(await server.post("/tasks", { goal: "Fix it", repository })).toEqual(refusal(403, "has no repository"));
  for (const path of ["../config.yaml", project.options.config])
    expect(await server.get(`/symbols?path=${path}`)).toEqual(refusal(400, "below the repository's root"));
  expect((await server.get("/status")).body.head).toBe(0);
});

test("a body may come in chunks, within the same limit, or not at all", async () => {
  const chunked = (path, body) =>
    server.call(path, {
      method: "POST",
      body: new Blob([body]).stream(),
      duplex: "half",
      headers: { "content-type": "application/json" },
    });
  expect((await chunked("/queue/pause", '{"reason":"in chunks"}')).status).toBe(200);
  expect((await chunked("/queue/resume", JSON.stringify({ reason: "x".repeat(300_000) }))).status).toBe(413);
  // As curl sends it: with neither a length nor chunks.
  const socket = connect(Number(new URL(server.url).port), "127.0.0.1");
  socket.write(
    `POST /queue/resume HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${TOKEN}\r\nConnection: close\r\n\r\n`,
  );
  expect(await text(socket)).toMatch(/^HTTP\/1.1 200/);
});

test("a bad request is told what is wrong", async () => {
  const send = async (body, type) => {
    const response = await server.call("/tasks", { method: "POST", body, headers: { "content-type": type } });
    return { status: response.status, body: await response.json() };
  };
  expect(await send("{", "application/json")).toEqual(refusal(400, "JSON"));
  expect(await send('{"goal":"Fix it"}', "text/plain")).toEqual(refusal(415, "JSON"));
  expect(await server.post("/tasks", { goal: "x".repeat(300_000) })).toEqual(refusal(413, "too large"));
  expect(await server.post("/tasks", { goal: " " })).toEqual(refusal(400, "goal"));
  expect(await server.get("/runs?limit=0")).toEqual(refusal(400, "limit"));
  expect(await server.get("/runs/nothing")).toEqual(refusal(404, "no run or task"));
  expect(await server.get("/nothing")).toEqual(refusal(404, "no route"));
  expect(await server.get("/events?after=99")).toEqual(refusal(409, "no event 99"));
});

test("a generated token is private, is in the link, and outlasts a restart", async () => {
  const own = { work: false, env: project.env };
  const links = [];
  for (let starts = 0; starts < 2; starts++) {
    const started = await startServer(project, own);
    const token = new URL(started.link).hash.replace("#token=", "");
    expect((await started.get("/runs", { authorization: `Bearer ${token}` })).status).toBe(200);
    links.push(token);
    await started.stop();
  }
  expect(links[1]).toBe(links[0]);
  expect(statSync(join(project.env.CBC_HOME, "api-token")).mode & 0o777).toBe(0o600);
  expect(server.link).not.toContain(TOKEN);
});

test("a port that is taken, and an origin that is none, are refused with a remedy", async () => {
  await expect(startServer(project, { port: server.port })).rejects.toMatchObject({
    hint: expect.stringContaining("--port"),
  });
  await expect(startServer(project, { allowOrigins: ["*"] })).rejects.toThrow('"*" is not an origin');
});

test("`cbc api` listens on loopback, says where, and ends in order on a signal", async () => {
  const { child, finished } = startCli(["api", "--port", "0", "--json", "--no-work"], {
    cwd: project.root,
    env: project.env,
  });
  onTestFinished(() => void child.kill());
  const { url, repositories } = JSON.parse(await new Promise((resolve) => child.stdout.once("data", resolve)));
  expect({ url, repositories }).toEqual({
    url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/),
    repositories: [project.root],
  });
  expect(await (await fetch(`${url}/health`)).json()).toMatchObject({ status: "ok" });
  child.kill("SIGTERM");
  expect((await finished).code).toBe(0);
});

test.each([
  ["nested deeply", `{"goal":${"[".repeat(100_000)}${"]".repeat(100_000)}}`],
  ["full of unknown keys", JSON.stringify(Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`k${n}`, 0])))],
])("a body that is %s gets a short refusal", async (_, body) => {
  const response = await server.call("/tasks", {
    method: "POST",
    body,
    headers: { "content-type": "application/json" },
  });
  expect([response.status, (await response.text()).length < 2000]).toEqual([400, true]);
});
