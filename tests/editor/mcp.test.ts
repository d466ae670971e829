import { chmodSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { submit } from "../../src/index.js";
import { runs } from "../../src/library/queries/queries.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { pickVariables } from "../../src/system/toolchains.js";
import { makeProject, outcome, processesWith } from "../support/project.js";
import { SHAPES, SQUARE_BROKEN } from "../support/samples.js";

async function connect({ root, env, beside }, name = "tests") {
  const config = beside("config.yaml", {
    agent: "idle",
    agents: { idle: { program: "command", command: "true" } },
    reviewer: "none",
  });
  const client = new Client({ name, version: "1" });
  const args = [join(PACKAGE_ROOT, "bin/cbc.js"), "mcp", "--config", config];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: root, env }));
  return client;
}

const project = makeProject({ ...SHAPES, "src/spare.js": "function unused() {}\n" });
let client;
let tools;
const call = (name, input, options) => client.callTool({ name, arguments: input }, undefined, options);

beforeAll(async () => {
  client = await connect(project);
  // Having seen the list, the client checks each result against its tool's schema.
  ({ tools } = await client.listTools());
});
afterAll(() => client.close());

test("offers five tools, and no input that loosens a judging", () => {
  expect(Object.fromEntries(tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties)]))).toEqual(
    {
      verify: ["intent", "goal", "coverage", "mutation", "behaviour"],
      scan: ["path", "run_tests", "limit"],
      propose: ["action", "symbol", "new_code"],
      submit: ["goal"],
      show: ["id", "patch"],
    },
  );
});

test.each([
  ["verify", { checks: ["true"] }],
  ["verify", { base: "HEAD" }],
  ["verify", { goal: "Tidy.", challenger: "none" }],
  ["verify", { mayChangeTests: ["**"] }],
  ["submit", { goal: "Tidy.", agentCommand: "true" }],
  ["propose", { action: "delete", symbol: "src/spare.js::unused", allowProtected: true }],
])("%s refuses %j", async (name, input) => {
  expect(await call(name, input)).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("Unrecognized key") }],
  });
  expect(await runs(project.options)).toEqual([]);
});

test("scan rates the files asked for", async () => {
  const { structuredContent } = await call("scan", { path: "src/spare.js", run_tests: false });
  expect(structuredContent.files).toMatchObject([{ path: "src/spare.js", zone: "YELLOW" }]);
  expect(structuredContent.dead_functions).toMatchObject([{ name: "unused" }]);
  expect(await call("scan", { path: "scr", run_tests: false })).toMatchObject({ isError: true });
});

test("propose judges an edit on a copy, and explains a bad request", async () => {
  const { structuredContent } = await call("propose", { action: "delete", symbol: "src/shapes.js::triangle" });
  expect(structuredContent).toMatchObject({ intent: "delete", changed_files: ["src/shapes.js"], delivery: null });
  expect(project.git("status", "--porcelain")).toBe("");
  const refusal = await call("propose", { action: "delete", symbol: "src/shapes.js::circle" });
  expect([refusal.isError, refusal.content[0].text]).toEqual([true, expect.stringMatching(/It has: .*square/)]);
});

test("submit queues a goal, which show finds, unlike another project's", async () => {
  const { run_id } = (await call("submit", { goal: "Halve the triangle." })).structuredContent;
  expect((await call("show", { id: run_id })).structuredContent).toMatchObject({ state: "queued" });
  const other = await submit({
    repository: makeProject(SHAPES).root,
    env: project.env,
    goal: "X",
    agentCommand: "true",
    reviewer: "none",
  });
  expect((await call("show", { id: other.run_id })).isError).toBe(true);
});

test("verify tells its progress, and judges what the agent has committed since the start", async () => {
  project.commit(SQUARE_BROKEN);
  const progress = [];
  const { structuredContent, content } = await call(
    "verify",
    {},
    { onprogress: (step) => progress.push(step.message) },
  );
  expect(outcome(structuredContent)).toBe("FALSIFIED regression");
  expect(content[0].text).toMatch(/^FALSIFIED[^]*test\/shapes.test.js/);
  expect(progress).toContainEqual(expect.stringContaining("1 failed"));
  const shown = await call("show", { id: structuredContent.run_id, patch: true });
  for (const text of [shown.content[0].text, shown.structuredContent.patch]) expect(text).toContain("side + side");
});

test("the manual's variables for Codex name the store, and PATH is enough to find the virtual environment", async () => {
  const own = makeProject({ "cbc.yaml": 'checks: test -f "$VIRTUAL_ENV/pyvenv.cfg"\n', "notes.txt": "" });
  own.write({ "notes.txt": "A note\n" });
  own.beside("environment/pyvenv.cfg", "");
  const python = own.beside("environment/bin/python", "");
  chmodSync(python, 0o755);
  const [, list] = /^env_vars = (.*)/m.exec(readFileSync(join(PACKAGE_ROOT, "docs/in-your-agent.md"), "utf8"));
  const passed = ["HOME", ...JSON.parse(list)].filter((name) => name !== "VIRTUAL_ENV");
  const env = pickVariables(own.env, (name) => passed.includes(name));
  const codex = await connect({ ...own, env: { ...env, PATH: dirname(python) + delimiter + own.env.PATH } });
  await codex.callTool({ name: "verify", arguments: {} }).finally(() => codex.close());
  expect(await runs(own.options)).toMatchObject([{ verdict: "VERIFIED" }]);
});

test.each(["tests", "codex-mcp-client"])("a client that leaves ends its run: %s", async (name) => {
  const slow = makeProject({ "cbc.yaml": "checks: [sleep 86398]\n", "a.js": "" });
  slow.write({ "a.js": "1;\n" });
  const own = await connect(slow, name);
  const abandoned = own.callTool({ name: "verify", arguments: {} }).catch(() => null);
  await vi.waitFor(() => expect(processesWith("sleep 86398")).not.toEqual([]), 60_000);
  await Promise.all([own.close(), abandoned]);
  expect(processesWith("sleep 86398")).toEqual([]);
  expect(await runs(slow.options)).toMatchObject([{ state: "cancelled" }]);
});
