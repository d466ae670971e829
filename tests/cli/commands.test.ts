import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { parseEvent } from "../../src/core/ledger/events.js";
import { doctor, verify } from "../../src/index.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { findProgram } from "../../src/system/process/process.js";
import { has, ISOLATIONS } from "../support/needs.js";
import { makeProject, processesWith, scratchFolder, startCli } from "../support/project.js";
import { entry, SHAPES, SQUARE_BROKEN, TRIANGLE_FIX, TRIANGLE_TEST } from "../support/samples.js";

function pathWithOnly(...programs) {
  const folder = scratchFolder();
  for (const name of programs) symlinkSync(findProgram(name, process.env.PATH), join(folder, name));
  return folder;
}

describe.runIf(has("pytest"))("the examples", () => {
  const project = makeProject({}, { runners: true });
  cpSync(join(PACKAGE_ROOT, "examples"), project.root, { recursive: true });

  test.each([
    [
      "calculator_bug",
      [],
      0,
      { contract: { kind: "cbc.run", version: 1 }, task_id: "calculator_bug", attempts: 2, changed_files: ["calc.py"] },
    ],
    ["calculator_bug", ["--mode", "baseline"], 1, { verification: { status: "FALSIFIED" } }],
    ["calculator_bug", ["--max-seconds-per-attempt", "0.001"], 3, { verification: { status: "TIMED_OUT" } }],
    ["title_case", ["--retry-budget", "1"], 4, { verification: { status: "UNPROVEN" } }],
    ["conflicting_tests", [], 1, { decision: "escalate" }],
  ])("%s with %j exits %i", async (name, flags, code, fields) => {
    const finished = await project.cli(["run", `${name}/task.yaml`, "--json", ...flags]);
    expect({ code: finished.code, ...finished.json() }).toMatchObject({ code, ...fields });
  });
});

test("the demo needs only Node and git", async () => {
  const { code, stdout, stderr } = await makeProject({}).cli(["demo"], {
    env: { PATH: pathWithOnly("git"), TMPDIR: scratchFolder() },
  });
  expect(stderr).toMatch(/Attempt 1[^]*FALSIFIED[^]*Attempt 2[^]*VERIFIED/);
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("its hash chain is intact") });
  expect(stdout).toMatch(
    /Attempt 1: VERIFIED.*\n.*2 of 3 tests passed.*"whole dollars.*\n.*Attempt 2: VERIFIED.*\n.*3 of 3/,
  );
  expect(stdout).toMatch(
    /pricing.js is RED[^]*FALSIFIED {2}`postage\(\d+, \d+\)`: was[^]*low: YELLOW.*\n {2}Applied[^]*low: GREEN.*\n {2}Applied/,
  );
});

test("a refusal reads as the verdict, the checks, the findings and the next command", async () => {
  const project = makeProject({
    ...SHAPES,
    "test/shapes.test.js": SHAPES["test/shapes.test.js"].replace('"square"', '"\\u001b[2Jsquare"'),
  });
  project.write(SQUARE_BROKEN);
  const { code, stdout, stderr } = await project.cli(["verify"]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^Comparing \w{10} with \w{10} \(\w{10} with your uncommitted work\)/);
  expect(stdout).toMatch(
    /FALSIFIED {2}"square" passed before[^]*Checks\n {2}node:test {2}failed[^]*regression {2}test\/shapes.test.js:6[^]*Next\n {2}cbc show \w+ --logs/,
  );
  expect(stdout + stderr).not.toContain("\u001b");
});

test("--stream prints the ledger's events and nothing else; the other commands take it from there", async () => {
  const project = makeProject({ ...SHAPES, ...TRIANGLE_TEST });
  const { stdout } = await project.cli([
    "solve",
    "Fix it",
    "--stream",
    "--replay-file",
    project.beside("replay.json", [entry(TRIANGLE_FIX)]),
  ]);
  const events = stdout
    .trimEnd()
    .split("\n")
    .map((line) => parseEvent(JSON.parse(line)));
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(events.map(({ type }) => type)).toEqual(
    expect.arrayContaining(["run_started", "check_finished", "verdict_reached", "run_settled"]),
  );

  const id = events[0].run_id;
  const said = async (...args) => (await project.cli(args)).stdout;
  expect(await said("show", id)).toContain(`cbc approve ${id}`);
  expect(await said("show", id, "--logs")).toContain("pass triangle");
  expect(await said("diff", id)).toMatch(/^diff --git a\/src\/shapes.js/);
  expect(await said("approve", id)).toContain(`cbc merge ${id}`);
  expect(await said("apply", id)).toBe("Changed src/shapes.js.\n");
  expect(JSON.parse(await said("status", "--json")).tasks).toMatchObject([
    { task_id: `fix-it-${id}`, state: "completed" },
  ]);
});

test("init writes a cbc.yaml that doctor accepts, and never overwrites one", async () => {
  const project = makeProject(SHAPES);
  expect((await project.cli(["init", "--json"])).json()).toMatchObject({
    written: true,
    checks: [{ command: "npm test" }],
  });
  const { ok, diagnoses } = (await project.cli(["doctor", "--json"])).json();
  expect(ok).toBe(true);
  expect(diagnoses).toContainEqual({ subject: "check node:test", status: "ok", detail: "1 passed" });
  expect(diagnoses).toContainEqual(
    expect.objectContaining({
      subject: "claude",
      status: "warning",
      remedy: expect.stringContaining("ANTHROPIC_API_KEY"),
    }),
  );

  project.write({ "cbc.yaml": "chekcs: []" });
  expect((await project.cli(["init", "--json"])).json().written).toBe(false);
  expect(await project.cli(["doctor"])).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('cbc.yaml:1: unknown key "chekcs"'),
  });
});

test("a fault in the committed cbc.yaml says where it is, and where an operator's key belongs", async () => {
  const project = makeProject({ ...SHAPES, "cbc.yaml": "network: true\n" });
  project.write({ "cbc.yaml": "" });
  await expect(verify(project.options)).rejects.toMatchObject({
    message: 'cbc.yaml:1: unknown key "network"',
    hint: expect.stringMatching(/your own config\.yaml.*base commit/),
  });
});

test("doctor finds no fault with a home folder for not being a project", async () => {
  const home = scratchFolder();
  const found = await doctor({ repository: home, env: { HOME: home, PATH: pathWithOnly("git") } });
  expect(found.filter(({ status }) => status === "fault")).toEqual([]);
  expect(found.at(-1)).toMatchObject({ subject: "project", status: "warning" });
});

describe("bad input gives one message, a remedy and exit 2", () => {
  const project = makeProject(SHAPES);
  const empty = makeProject({}, { git: false });
  empty.git("init", "--quiet");
  test.each([
    [["verify", "--base", "nope"], {}, '"nope" is not a revision'],
    [["verify", "--base=--help"], {}, '"--help" is not a revision'],
    [["verify"], { cwd: scratchFolder() }, "is not in a git repository"],
    [["verify"], { cwd: empty.root }, "has no commits"],
    [["verify", "--config", project.beside("bad.yaml", "\ndelivery: push")], {}, "bad.yaml:2: delivery cannot be"],
    [["verify", "--intent", "repair"], {}, "Allowed choices"],
    [["verify"], { env: { ...project.env, CBC_HOME: join(project.root, "target") } }, "lies inside the project"],
    [
      ["verify", "--isolation", "required"],
      { env: { ...project.env, PATH: pathWithOnly("git") } },
      "isolation is required",
    ],
    [["verfy"], {}, "unknown command"],
    [["run", "absent.yaml"], {}, "does not exist"],
    [["run", project.beside("lost.yaml", "prompt: a\nworkspace: nowhere")], {}, "is not a folder"],
    [["solve", "a", "--retry-budget", "x"], {}, "whole number"],
    [["solve", "a", "--agent", "cluade"], {}, 'no agent "cluade"'],
    [
      ["solve", "a", "--agent", "codex"],
      { env: { ...project.env, PATH: pathWithOnly("git") } },
      '"codex" was not found',
    ],
    [["solve", "a"], { env: { ...project.env, PATH: pathWithOnly("git") } }, "no coding agent"],
    [["solve", "a", "--agent-command", "no-such-agent"], {}, "could not be run"],
    [["show", "zz"], {}, "no run or task"],
  ])("%j", async (args, options, cause) => {
    const plain = await project.cli(args, options);
    expect(plain).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/(^|\n)error: .*\nhint: .+\n$/) });
    expect((await project.cli([...args, "--json"], options)).json()).toEqual({
      error: { message: expect.stringContaining(cause), hint: expect.any(String) },
    });
  });
});

test.each(ISOLATIONS)("Ctrl-C leaves no process and a ledger that verifies, with isolation %s", async (isolation) => {
  const seconds = `7${process.pid}.${isolation.length}`;
  const project = makeProject({ "check.sh": `sleep ${seconds} & sleep ${seconds}` });
  project.write({ "a.md": "" });
  const { child, finished } = startCli(["verify", "--check", "sh check.sh", "--isolation", isolation, "--json"], {
    cwd: project.root,
    env: project.env,
  });
  await vi.waitFor(() => expect(processesWith(`sleep ${seconds}`)).toHaveLength(2), 100_000);
  child.kill("SIGINT");
  const { code, json } = await finished;
  expect({ code, state: json().state }).toEqual({ code: 130, state: "cancelled" });
  await vi.waitFor(() => expect(processesWith(`sleep ${seconds}`)).toEqual([]), 20_000);
  expect((await project.cli(["ledger", "verify"])).code).toBe(0);
});

test("several processes that start on one new store keep one chain", async () => {
  const project = makeProject(SHAPES);
  project.write({ ...TRIANGLE_FIX, ...TRIANGLE_TEST });
  const codes = await Promise.all([1, 2, 3].map(async () => (await project.cli(["verify"])).code));
  expect([...codes, (await project.cli(["ledger", "verify"])).code]).toEqual([0, 0, 0, 0]);
});
