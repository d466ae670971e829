import { execFileSync } from "node:child_process";
import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { approve, propose, run, scan, verify } from "../../src/index.js";
import { fingerprintOf, makeProject, outcome } from "../support/project.js";
import { entry, SHAPES, TRIANGLE_FIX, TRIANGLE_TEST } from "../support/samples.js";

const LENIENT = { "cbc.yaml": "policy: { zones: { green_coverage: 30 } }\n" };
const CUBE = "\nfunction cube(side) {\n  return side ** 3;\n}\n";
const WITH_CUBE = { ...SHAPES, "src/shapes.js": SHAPES["src/shapes.js"] + CUBE };

describe("a scan", () => {
  test("measures coverage, which the gate then uses until the code changes", async () => {
    const project = makeProject({ ...WITH_CUBE, ...LENIENT });
    const map = await scan(project.options);
    expect(map.files).toMatchObject([
      { path: "src/shapes.js", zone: "GREEN", complexity: 1, coverage: 33.3, commits: 1 },
    ]);
    expect(map.dead_functions).toEqual([{ path: "src/shapes.js", name: "cube", line: 9 }]);

    const change = { "src/shapes.js": ["side * side", "side ** 2"] };
    const after = await project.judge(change, { base: { "README.md": "Only words changed.\n" } });
    expect(after.risk).toMatchObject({ level: "low", reasons: [expect.stringMatching(/^GREEN .*33.3%/)] });
    const stale = await project.judge(change, { base: { "test/shapes.test.js": ["square(3), 9", "square(1), 1"] } });
    expect(stale.risk).toEqual({ level: "medium", reasons: ["YELLOW (coverage unknown): src/shapes.js"] });
  });

  test("reads a report, but not for a file that was edited since, and refuses what is no report", async () => {
    const project = makeProject({ "a.py": "x = 1\n", "b.py": "x = 1\n", "c.py": "x = 1\n" });
    const report = project.beside(
      "lcov.info",
      "SF:/ci/a.py\nDA:1,1\nend_of_record\nSF:/ci/b.py\nDA:1,1\nend_of_record\n",
    );
    const later = new Date(Date.now() + 60_000);
    utimesSync(join(project.root, "b.py"), later, later);
    const map = await scan({ ...project.options, coverage: [report] });
    expect(Object.fromEntries(map.files.map(({ path, zone }) => [path, zone]))).toEqual({
      "a.py": "GREEN",
      "b.py": "YELLOW",
      "c.py": "YELLOW",
    });
    expect(map.not_measured.join()).toContain("older than b.py");
    await expect(scan({ ...project.options, coverage: [project.beside("notes", "Hello")] })).rejects.toThrow(
      "not a coverage report",
    );
  });

  test("follows a rename, sees uncommitted work, and knows no history in a shallow clone", async () => {
    const project = makeProject({ "old name.py": "def f(a):\n    return a\n" });
    const measures = async (repository = project.root) =>
      (await scan({ ...project.options, repository, coverage: false })).files;
    project.git("mv", "old name.py", "né.py");
    project.commit();
    expect(await measures()).toMatchObject([{ path: "né.py", commits: 2, complexity: 1 }]);
    project.write({ "né.py": ["return a", "return a or 1"] });
    expect(await measures()).toMatchObject([{ commits: 3, complexity: 2 }]);
    project.git("clone", "--quiet", "--depth=1", `file://${project.root}`, join(project.outside, "shallow"));
    expect(await measures(join(project.outside, "shallow"))).toMatchObject([{ commits: null, zone: "YELLOW" }]);
  });
});

describe("the gate", () => {
  test("lets a GREEN file through with a test added to an old test file, but not with an old test edited", async () => {
    const project = makeProject({ ...WITH_CUBE, ...LENIENT });
    await scan(project.options);
    const tests = `${SHAPES["test/shapes.test.js"]}\ntest("zero", () => assert.equal(square(0), 0));\n`;
    const change = { "src/shapes.js": ["side * side", "side ** 2"] };
    const added = await project.judge({ ...change, "test/shapes.test.js": tests });
    expect(added.risk).toMatchObject({ level: "low" });
    expect(added.risk.reasons).toContain("GREEN (added tests): test/shapes.test.js");
    const edited = await project.judge({
      ...change,
      "test/shapes.test.js": tests.replace("square(3), 9", "square(1), 1"),
    });
    expect(edited.risk.reasons).toContain("YELLOW (not rated): test/shapes.test.js");
  });

  test("rates a file as the base has it, under the base's thresholds", async () => {
    const project = makeProject({
      ...SHAPES,
      "cbc.yaml": "policy: { zones: { max_complexity: 1 } }\n",
      "src/shapes.js": SHAPES["src/shapes.js"].replace("side * side", "side ? side * side : 0"),
    });
    project.write({ "src/shapes.js": SHAPES["src/shapes.js"] });
    expect((await verify(project.options)).risk).toEqual({
      level: "high",
      reasons: ["RED (complexity 2 > 1): src/shapes.js", "code-dropped in src/shapes.js:5"],
    });
  });

  test("holds a task that aims at a protected path before its agent runs, and its change afterwards", async () => {
    const project = makeProject({ ...SHAPES, "cbc.yaml": "policy: { protected_paths: src }\n" });
    const replay_file = project.beside("replay.json", [entry({ ...TRIANGLE_FIX, ...TRIANGLE_TEST })]);
    const task = project.beside("task.yaml", {
      prompt: "Fix.",
      workspace: project.root,
      allowed_files: ["src/shapes.js", "test"],
      adapter: "replay",
      replay_file,
    });
    const held = await run(task, { env: project.env });
    expect([outcome(held), held.attempts, held.state]).toEqual(["UNPROVEN protected-target", 0, "waiting_human"]);
    await expect(approve(held.run_id, { env: project.env, reason: "Go on." })).rejects.toMatchObject({
      name: "UsageError",
    });
    expect(await run(task, { env: project.env, allowProtected: true })).toMatchObject({
      verification: { status: "VERIFIED" },
      decision: "escalate",
    });
  });
});

describe("a proposal", () => {
  test("to delete from a GREEN file lands on a branch, with every other byte kept", async () => {
    const project = makeProject({ ...WITH_CUBE, ...LENIENT });
    const latin = Buffer.from("// caf\xe9\n", "latin1");
    const file = join(project.root, "src/shapes.js");
    writeFileSync(file, Buffer.concat([latin, readFileSync(file)]));
    project.commit();
    const { delivery } = await propose({ ...project.options, delete: "src/shapes.js::cube" });
    const delivered = execFileSync("git", ["show", `${delivery.branch}:src/shapes.js`], { cwd: project.root });
    expect(delivered).toEqual(Buffer.concat([latin, Buffer.from(SHAPES["src/shapes.js"])]));
    expect(project.git("status", "--porcelain")).toBe("");
  });

  test("to delete from a YELLOW file waits for a person", async () => {
    const { code, json } = await makeProject(WITH_CUBE).cli(["propose", "--delete", "src/shapes.js::cube", "--json"]);
    expect([code, json()]).toMatchObject([
      5,
      { verification: { status: "VERIFIED" }, risk: { level: "high" }, delivery: null },
    ]);
  });

  test("in a RED file is refused, on the record, with nothing touched", async () => {
    const project = makeProject({ ...WITH_CUBE, "cbc.yaml": "policy: { zones: { red_commits: 0 } }\n" });
    const before = fingerprintOf(project.root);
    const events = [];
    const result = await propose({
      ...project.options,
      delete: "src/shapes.js::cube",
      onEvent: (event) => events.push(event),
    });
    expect([outcome(result), result.attempts]).toEqual(["UNPROVEN red-zone", 0]);
    expect(events.find(({ type }) => type === "files_rated").ratings).toMatchObject([{ zone: "RED" }]);
    expect(fingerprintOf(project.root)).toEqual(before);
  });

  describe("that cannot be made says why", () => {
    const project = makeProject({
      "src/a.py":
        "class A:\n    def run(self): pass\nclass B:\n    def run(self): pass\ndef f(): pass\ndef f(): pass\n",
      "a.go": "",
    });

    test.each([
      [{ delete: "src/a.py::run" }, "ambiguous", "A.run, B.run"],
      [{ delete: "src/a.py::f" }, "ambiguous", "f@5, f@6"],
      [{ delete: "src/a.py::g" }, "has no function", "A, A.run, B, B.run"],
      [{ delete: "a.py::f" }, "not a file", "src/a.py"],
      [{ delete: "../a.py::f" }, "not a file", "src/a.py"],
      [{ delete: "a.go::f" }, "not Python", "cbc verify"],
      [{ delete: "src/a.py" }, "names no symbol", "FILE::SYMBOL"],
      [{ refactor: "src/a.py::A" }, "needs its new code", "--new-code"],
      [
        { refactor: "src/a.py::A", newCode: project.beside("new.py", "class C: pass\n") },
        "does not define A",
        "same name",
      ],
    ])("%#", async (edit, message, hint) => {
      await expect(propose({ ...project.options, ...edit })).rejects.toMatchObject({
        message: expect.stringContaining(message),
        hint: expect.stringContaining(hint),
      });
    });
  });
});
