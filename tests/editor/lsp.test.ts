import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { createMessageConnection } from "vscode-languageserver/node";
import { runTree } from "../../src/editor/lsp/run-tree.js";
import { goalFor } from "../../src/editor/lsp/selection.js";
import { solve, verify } from "../../src/index.js";
import { runEvents } from "../../src/library/queries/run-record.js";
import { makeProject, startCli } from "../support/project.js";
import { entry, SHAPES, SQUARE_BROKEN, TRIANGLE_FIX, TRIANGLE_MISS, TRIANGLE_TEST } from "../support/samples.js";

const project = makeProject({ ...SHAPES, ...TRIANGLE_TEST });
const link = join(project.outside, "by a link");
const uri = (path) => pathToFileURL(join(link, path)).href;
const SOURCE = { uri: uri("src/shapes.js") };
const range = (from, to) => ({ start: { line: from, character: 0 }, end: { line: to, character: 0 } });
const outline = ({ label, outcome, children }) => [`${label} ${outcome}`, ...children.flatMap(outline)];

const heard = {};
let server;
let editor;
const execute = (command, ...args) => editor.sendRequest("workspace/executeCommand", { command, arguments: args });
const soon = (method, shape) => vi.waitFor(() => expect(heard[method]).toMatchObject(shape), 60_000);

beforeAll(async () => {
  symlinkSync(project.root, link);
  const command = "grep -q 'src/shapes.js, lines 1 to 3' && perl -pi -e 's{base \\* height}{$& / 2}' src/shapes.js";
  const config = project.beside("config.yaml", {
    agent: "own",
    agents: { own: { program: "command", command } },
    reviewer: "none",
  });
  server = startCli(["lsp", "--stdio", "--config", config], { env: project.env, stdio: "pipe" });
  editor = createMessageConnection(server.child.stdout, server.child.stdin);
  editor.onNotification((method, params) => (heard[method] = params));
  editor.onRequest("window/showDocument", (params) => ({ success: Boolean((heard.opened = params.uri)) }));
  editor.listen();
  const capabilities = { window: { showDocument: { support: true } } };
  await editor.sendRequest("initialize", { processId: null, rootUri: pathToFileURL(link).href, capabilities });
  await editor.sendNotification("initialized", {});
});
afterAll(() => server.child.kill());

test("shows the verdict of another process's run, and says when the files have moved on", async () => {
  project.write(SQUARE_BROKEN);
  await verify(project.options);
  await soon("cbc/badges", { badges: [{ ...SOURCE, line: 5, verdict: "FALSIFIED", isStale: false }] });
  const { uri: file, diagnostics } = heard["textDocument/publishDiagnostics"];
  expect(file).toBe(uri("test/shapes.test.js"));
  expect(diagnostics[0]).toMatchObject({ code: "regression", severity: 1, range: { start: { line: 5 } } });
  const lenses = await editor.sendRequest("textDocument/codeLens", { textDocument: SOURCE });
  expect(lenses.map(({ command }) => command.title).join("\n")).toMatch(
    /^FALSIFIED: .*\nYELLOW zone: coverage unknown$/,
  );

  project.write(SHAPES);
  project.write(TRIANGLE_TEST);
  await editor.sendNotification("textDocument/didSave", { textDocument: SOURCE });
  await soon("cbc/badges", { badges: [{ isStale: true, title: expect.stringContaining("before the last edits") }] });
});

test("solves a selection, shows the diff, and applies it", async () => {
  const params = { textDocument: SOURCE, range: range(0, 3), context: { diagnostics: [] } };
  const [action] = await editor.sendRequest("textDocument/codeAction", params);
  const { run_id } = await execute(action.command, ...action.arguments);
  await soon("cbc/badges", { badges: [{ verdict: "VERIFIED", isStale: true }] });
  await soon("cbc/runs", { runs: [{ id: run_id, isApplicable: true }, { outcome: "FALSIFIED" }] });
  expect(heard["textDocument/publishDiagnostics"].diagnostics).toEqual([]);

  await execute("cbc.diff");
  expect(readFileSync(new URL(heard.opened), "utf8")).toContain("+  return base * height / 2;");
  await execute("cbc.apply", run_id);
  await soon("cbc/badges", { badges: [{ verdict: "VERIFIED", isStale: false, line: 1 }] });
});

test("an unsaved edit makes a verdict stale, and a reload from the disk does not", async () => {
  const type = (text) =>
    editor.sendNotification("textDocument/didChange", { textDocument: SOURCE, contentChanges: [{ text }] });
  await type("");
  await soon("cbc/badges", { badges: [{ isStale: true }] });
  await type(project.read("src/shapes.js"));
  await soon("cbc/badges", { badges: [{ isStale: false }] });
  expect(heard["cbc/badges"].badges[0].title).toMatch(/^VERIFIED: /);
});

test("explains a selection that is not in the project", async () => {
  expect(await execute("cbc.solve", { uri: uri("../config.yaml"), range: range(0, 1) })).toBeNull();
  await soon("window/showMessage", { type: 1, message: expect.stringContaining("no selection in a file") });
});

test("serves the dashboard when asked, and leaves with the editor", async () => {
  const [{ id }] = heard["cbc/runs"].runs;
  await execute("cbc.dashboard", id);
  const { origin, pathname, hash } = new URL(heard.opened);
  const headers = { authorization: `Bearer ${hash.replace("#token=", "")}` };
  expect(pathname).toBe(`/ui/runs/${id}`);
  expect((await fetch(`${origin}/runs/${id}`, { headers })).status).toBe(200);
  await editor.sendRequest("shutdown");
  await editor.sendNotification("exit");
  expect((await server.finished).code).toBe(0);
});

test("draws each candidate of an attempt, at work and when judged", async () => {
  const own = makeProject({ ...SHAPES, ...TRIANGLE_TEST });
  const replayFile = own.beside("replay.json", { attempts: [[entry(TRIANGLE_MISS), entry(TRIANGLE_FIX)]] });
  const crew = { agent: "replay", replayFile, controller: "gearbox", candidates: 2, reviewer: "none" };
  const events = await runEvents((await solve("Halve it.", { ...own.options, ...crew })).run_id, own.options);
  const drawn = (some) => outline(runTree(some, String)).join("\n");
  expect(drawn(events)).toMatch(
    /Attempt 1 VERIFIED\nCandidate 1 UNPROVEN[^]*no-witness failed[^]*Candidate 2 VERIFIED/,
  );
  const checking = events.findIndex(({ type, attempt }) => type === "check_started" && attempt === 1);
  expect(drawn(events.slice(0, checking + 1))).toContain(`${events[checking].name} running`);
});

test("a goal holds the selected lines, fenced so that they stay code", () => {
  expect(goalFor({ range: range(1, 2), goal: "Tidy." }, "a.md", "one\n```\nthree")).toBe(
    "Tidy.\n\nThe selection is a.md, lines 2 to 2:\n\n````\n```\n````",
  );
  expect(() => goalFor({ range: range(7, 9) }, "a.md", "one")).toThrow("no code is selected");
});
