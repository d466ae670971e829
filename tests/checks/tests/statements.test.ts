import { describe, expect, test } from "vitest";
import { has, ISOLATIONS } from "../../support/needs.js";
import { makeProject, outcome } from "../../support/project.js";

const NONE_RUN = "UNPROVEN statement-not-run";
const SOME_NOT_RUN = "VERIFIED statement-not-run";

const gapsIn = ({ verification }) => verification.not_checked.filter((gap) => gap.includes("changed statements"));

/** Each sample has `tidy`, which a test runs for a name that is not empty, and `admits`, which no test runs. */
const PYTHON = {
  path: "club.py",
  code: `def tidy(name):
    if not name:
        return "anonymous"
    return name.lower()


def admits(user, password):
    if user is None:
        return False
    return user["password"] == password
`,
  tested: ["name.lower()", "name.strip().lower()"],
  branch: ['"anonymous"', '"nobody"'],
  guard: ["    if user is None:\n        return False\n", ""],
};
const JAVASCRIPT = `function tidy(name) {
  if (!name) return "anonymous";
  return name.toLowerCase();
}

function admits(user, password) {
  if (!user) return false;
  return user.password === password;
}
`;
const script = (path, code) => ({
  path,
  code,
  tested: ["name.toLowerCase()", "name.trim().toLowerCase()"],
  branch: ['"anonymous"', '"nobody"'],
  guard: ["  if (!user) return false;\n", ""],
});
const COMMON = script("club.js", `${JAVASCRIPT}module.exports = { tidy, admits };\n`);
const MODULE = script("club.mjs", JAVASCRIPT.replaceAll("function", "export function"));
const TYPED = script(
  "club.ts",
  MODULE.code.replace("(name)", "(name: string): string").replace("user, password", "user: any, password: string"),
);
const GO = {
  path: "club.go",
  code: `package club

import "strings"

func Tidy(name string) string {
	if name == "" {
		return "anonymous"
	}
	return strings.ToLower(name)
}

func Admits(stored, password string) bool {
	if stored == "" {
		return false
	}
	return stored == password
}
`,
  tested: ["ToLower(name)", "ToLower(strings.TrimSpace(name))"],
  branch: ['"anonymous"', '"nobody"'],
  guard: ['\tif stored == "" {\n\t\treturn false\n\t}\n', ""],
};

const manifest = (command) => ({ "package.json": JSON.stringify({ scripts: { test: command } }) });
const unittest = (body) => ({
  "test_club.py": `import os, subprocess, sys, unittest\n\n\nclass Club(unittest.TestCase):\n    def test_tidy(self):\n        ${body}\n`,
});
const inChild = (options = "") =>
  unittest(
    `self.assertEqual(subprocess.check_output([sys.executable, "-c", "import club; print(club.tidy('Al'))"]${options}), b"al\\n")`,
  );
const IN_PROCESS = unittest('import club\n        self.assertEqual(club.tidy("Al"), "al")');
const nodeTest = (body) => ({
  ...manifest("node --test"),
  "club.test.js": `const assert = require("node:assert");\nrequire("node:test")("tidy", async () => {\n  ${body}\n});\n`,
});
const NODE_TEST = nodeTest('assert.equal(require("./club.js").tidy("Al"), "al");');
const GO_TEST = {
  "go.mod": "module example.test/club\n\ngo 1.19\n",
  "club_test.go":
    'package club\n\nimport "testing"\n\nfunc TestTidy(t *testing.T) {\n\tif Tidy("Al") != "al" {\n\t\tt.Fail()\n\t}\n}\n',
};

describe.each([
  ["unittest", "python3", PYTHON, IN_PROCESS],
  [
    "pytest",
    "pytest",
    PYTHON,
    { "pytest.ini": "", "test_club.py": 'import club\n\n\ndef test_tidy():\n    assert club.tidy("Al") == "al"\n' },
  ],
  ["a Python subprocess", "python3", PYTHON, inChild()],
  [
    "a Python script that a test starts",
    "python3",
    { ...PYTHON, code: `${PYTHON.code}\n\nprint(tidy("Al"))\n` },
    unittest('self.assertEqual(subprocess.check_output([sys.executable, "club.py"]), b"al\\n")'),
  ],
  ["node:test", "node", COMMON, NODE_TEST],
  ["an ES module", "node", MODULE, nodeTest('assert.equal((await import("./club.mjs")).tidy("Al"), "al");')],
  [
    "a worker thread",
    "node",
    COMMON,
    nodeTest(`const code = 'require("node:worker_threads").parentPort.postMessage(require("./club.js").tidy("Al"))';
  const worker = new (require("node:worker_threads").Worker)(code, { eval: true });
  assert.deepEqual(await require("node:events").once(worker, "message"), ["al"]);`),
  ],
  [
    "Jest",
    "node",
    COMMON,
    { ...manifest("jest"), "club.test.js": 'test("tidy", () => expect(require("./club").tidy("Al")).toBe("al"));\n' },
  ],
  [
    "Vitest, with TypeScript",
    "node",
    TYPED,
    {
      ...manifest("vitest run"),
      "club.test.ts":
        'import { expect, test } from "vitest";\nimport { tidy } from "./club";\ntest("tidy", () => expect(tidy("Al")).toBe("al"));\n',
    },
  ],
  [
    "Mocha",
    "node",
    COMMON,
    {
      ...manifest("mocha"),
      "test/club.js": 'it("tidy", () => require("node:assert").equal(require("../club").tidy("Al"), "al"));\n',
    },
  ],
  ["Go", "go", GO, GO_TEST],
])("under %s", (_, program, { path, code, tested, branch }, files) => {
  test.runIf(has(program))("of two changed statements, the one that did not run is named", async () => {
    const project = makeProject({ [path]: code, ...files }, { runners: program === "node" });
    const result = await project.judge({ [path]: [...tested, ...branch] });
    const line = code.slice(0, code.indexOf("anonymous")).split("\n").length;
    expect(result.verification).toMatchObject({
      status: "VERIFIED",
      findings: [
        { rule: "statement-not-run", path, line, message: expect.stringMatching(`[tT]idy at line ${line}.$`) },
      ],
    });
    expect(result.risk.reasons).toContain(`statement-not-run in ${path}:${line}`);
    expect(gapsIn(result)).toEqual([]);
  });
});

test.for([
  ["python3", PYTHON, IN_PROCESS],
  ["node", COMMON, NODE_TEST],
  ["go", GO, GO_TEST],
])("a guard that is dropped where no test goes needs a test, in %s", async ([program, sample, files], { skip }) => {
  skip(!has(program));
  const result = await makeProject({ [sample.path]: sample.code, ...files }).judge({ [sample.path]: sample.guard });
  expect(outcome(result)).toBe(NONE_RUN);
  expect(result.verification.findings[0].message).toMatch(/[aA]dmits \(club\.\w+:\d+\)/);
});

describe.runIf(has("python3"))("a change", () => {
  const project = makeProject({ "club.py": PYTHON.code, ...IN_PROCESS });
  const withTest = (body) => ({
    "test_more.py": `import unittest\nfrom unittest import mock\n\nimport club\n\n\nclass More(unittest.TestCase):\n    def test_more(self):\n        ${body}\n`,
  });
  const REFUND = { "club.py": `${PYTHON.code}\n\ndef refund(amount):\n    raise RuntimeError\n` };
  const MOCKED = withTest('with mock.patch("club.refund", return_value=1):\n            assert club.refund(1) == 1');

  test.each(ISOLATIONS)("that a test runs has no finding, with isolation %s", async (isolation) => {
    const result = await project.judge({ "club.py": PYTHON.tested }, { isolation });
    expect(outcome(result)).toBe("VERIFIED");
    expect(gapsIn(result)).toEqual([]);
  });

  test.each([
    ["to a comment in untested code", { "club.py": ["return False", "return False  # No user."] }, {}, "VERIFIED"],
    ["to the top level", { "club.py": `LIMIT = 3\n${PYTHON.code}` }, {}, "VERIFIED"],
    [
      "that drops a branch which no test takes",
      { "club.py": ['    if not name:\n        return "anonymous"\n', ""] },
      {},
      "VERIFIED code-dropped",
    ],
    [
      "that no test runs, beside a test that ends the process",
      { "club.py": PYTHON.guard },
      { base: withTest('__import__("os")._exit(1)') },
      NONE_RUN,
    ],
    ["that only defines a function", REFUND, {}, NONE_RUN],
    [
      "that only a failing test runs",
      { "club.py": PYTHON.guard },
      { base: withTest('assert club.admits({"password": "a"}, "b")') },
      NONE_RUN,
    ],
    [
      "that a failing test and a passing one run",
      { "club.py": PYTHON.tested },
      { base: withTest('assert club.tidy("Al") == "bo"') },
      "VERIFIED",
    ],
    [
      "whose witness mocks it, beside one that an old test runs",
      { "club.py": REFUND["club.py"].replace(...PYTHON.tested), ...MOCKED },
      { intent: "fix" },
      "UNPROVEN no-witness",
    ],
  ])("%s", async (_, change, options, expected) => {
    const { verification } = await project.judge(change, options);
    const findings = verification.findings.filter(({ effect }) => effect !== "note" && effect !== "risk_low");
    expect(outcome({ verification: { ...verification, findings } })).toMatch(expected);
    expect(findings.some(({ rule }) => rule === "statement-not-run")).toBe(expected === NONE_RUN);
  });

  test("that no test runs is a verified refactor only if the behaviour diff reaches all of it", async () => {
    const typed = { "club.py": `${PYTHON.code}\n\ndef fee(age: int) -> int:\n    return age * 2\n` };
    const judged = async (code) =>
      outcome(await project.judge({ "club.py": ["age * 2", code] }, { base: typed, intent: "refactor" }));
    expect(await judged("age + age")).toBe("VERIFIED behaviour-compared");
    expect(await judged("age + 2")).toBe("FALSIFIED behaviour-differs statement-not-run");
  });

  test("that runs in a process without the watcher's variables is shown by breaking it", async () => {
    const result = await project.judge({ "club.py": PYTHON.tested }, { base: inChild(", env={}") });
    expect(outcome(result)).toBe("VERIFIED");
    expect(gapsIn(result)).toEqual([expect.stringContaining("club.py")]);
  });

  test("that no test runs goes to a review if the operator says so, and never if the repository does", async () => {
    const config = project.beside("config.yaml", { untested_change: "review" });
    const lowered = { env: { ...project.env, XDG_CONFIG_HOME: project.outside } };
    project.beside("cbc/config.yaml", { untested_change: "review" });
    expect(outcome(await project.judge({ "club.py": PYTHON.guard }, lowered))).toBe(`${SOME_NOT_RUN} code-dropped`);
    expect(outcome(await project.judge({ "club.py": PYTHON.guard }, { config }))).toBe(`${SOME_NOT_RUN} code-dropped`);
    await expect(
      project.judge({ "club.py": PYTHON.guard }, { base: { "cbc.yaml": "untested_change: review\n" } }),
    ).rejects.toThrow("untested_change");
  });
});

test("a test that reads a function's own text is not blamed for the calls that watching adds", async () => {
  const project = makeProject({
    "club.js": COMMON.code,
    ...nodeTest(`const { tidy } = require("./club.js");
  assert.equal(tidy("Al"), "al");
  assert.doesNotMatch(tidy.toString(), /globalThis/);`),
  });
  const result = await project.judge({ "club.js": COMMON.tested });
  expect(outcome(result)).toBe("VERIFIED");
  expect(gapsIn(result)).toHaveLength(1);
});
