import { describe, expect, test } from "vitest";
import { changedStatements, lineRanges } from "../../src/checks/coverage/rules/statements.js";
import { parseCoverage } from "../../src/core/coverage/formats.js";
import { percentOf, placeReport } from "../../src/core/coverage/lines.js";
import { statementsIn } from "../../src/languages/syntax/statements.js";
import { has, ISOLATIONS } from "../support/needs.js";
import { makeProject, outcome } from "../support/project.js";
import { SHAPES } from "../support/samples.js";
import { syntaxOf } from "../support/syntax.js";

const gaps = ({ verification }) =>
  verification.findings.filter(({ rule }) => rule === "line-not-covered").map(({ path, line }) => `${path}:${line}`);

test.each([
  ["lcov", "TN:\nSF:/ci/src/a.x\nDA:1,0\nDA:2,0\nLH:9\nend_of_record\nSF:/ci/src/a.x\nDA:1,3\nend_of_record\n"],
  [
    "Cobertura",
    '\uFEFF<coverage><sources><source> C:\\ci\\src </source></sources><class filename="a.x"><line number="1" hits="2"/><line number="2" hits="0"/></class></coverage>',
  ],
  ["coverage.py", '{"files": {"src/a.x": {"executed_lines": [1], "missing_lines": [2]}}}'],
  [
    "Istanbul",
    '{"/ci/src/a.x": {"statementMap": {"0": {"start": {"line": 1}}, "1": {"start": {"line": 2}}}, "s": {"0": 1, "1": 0}}}',
  ],
  ["Go", "mode: set\nexample.com/m/src/a.x:1.5,1.9 1 1\nexample.com/m/src/a.x:1.9,2.3 1 0\n"],
])("a report in the format of %s is read, and placed in the repository", (_, text) => {
  const placed = placeReport(parseCoverage(text), ["a.x", "src/a.x", "lib/a.x"]);
  expect([...placed].map(([path, hits]) => [path, Object.fromEntries(hits)])).toEqual([
    ["src/a.x", { 1: true, 2: false }],
  ]);
});

test.each(["", "<coverage><class", '{"a": 1}', "{", "plain text"])("%j is no report", (text) => {
  expect(parseCoverage(text)).toBeNull();
});

test("a path that fits two files is given to neither", () => {
  expect(placeReport(parseCoverage("SF:a.x\nDA:1,1\n"), ["src/a.x", "lib/a.x"]).size).toBe(0);
});

test("a changed line counts for the statement that it is part of, and a comment for none", async () => {
  const text = 'def f(x):\n    """Text."""\n    if x:\n        # why\n        return g(\n            x,\n        )\n';
  const statements = await syntaxOf("python", text).then(statementsIn);
  const hits = new Map([
    [3, true],
    [5, false],
  ]);
  expect([...changedStatements(hits, statements, new Set([2, 4, 6]))]).toEqual([[5, false]]);
  expect([...changedStatements(undefined, statements, new Set([3]))]).toEqual([[3, false]]);
});

test("shares and lines read as a person expects", () => {
  expect([percentOf(7999, 10_000), lineRanges([9, 3, 4, 5])]).toEqual([79.9, "3-5, 9"]);
});

describe("coverage of the changed lines", () => {
  const GUARDED = {
    "src/shapes.js": ["  return side * side;", "  if (side < 0) {\n    return 0;\n  }\n  return side ** 2;"],
  };
  const shapes = makeProject(SHAPES);

  test.each(ISOLATIONS)("shows the line that node:test never runs (isolation %s)", async (isolation) => {
    const result = await shapes.judge(GUARDED, { coverage: true, isolation });
    expect([outcome(result), gaps(result)]).toEqual([
      "VERIFIED statement-not-run line-not-covered",
      ["src/shapes.js:7"],
    ]);
  });

  test("is off unless asked for, and falsifies only below the policy's threshold", async () => {
    const under = (percent) => ({ base: { "cbc.yaml": `policy: { min_changed_coverage: ${percent} }\n` } });
    expect(outcome(await shapes.judge(GUARDED))).toBe("VERIFIED statement-not-run");
    expect(outcome(await shapes.judge(GUARDED, under(66)))).toBe("VERIFIED statement-not-run line-not-covered");
    expect(outcome(await shapes.judge(GUARDED, under(67)))).toBe("FALSIFIED line-not-covered statement-not-run");
  });

  test("is unproven where it is required and cannot be measured", async () => {
    const base = { "cbc.yaml": "checks: [node test/shapes.test.js]\npolicy: { required_checks: coverage }\n" };
    expect(outcome(await shapes.judge(GUARDED, { base }))).toMatch(/^UNPROVEN check-not-run/);
  });

  test.each(["jest", "mocha"])("comes from %s", async (runner) => {
    const project = makeProject(
      {
        "package.json": JSON.stringify({ scripts: { test: runner } }),
        "half.js": "exports.half = (n) => {\n  return n / 2;\n};\n",
        "test/half.test.js": 'it("halves", () => require("assert").equal(require("../half").half(4), 2));\n',
      },
      { runners: true },
    );
    const change = { "half.js": ["  return", "  if (n < 0) {\n    return 0;\n  }\n  return"] };
    expect(gaps(await project.judge(change, { coverage: true }))).toEqual(["half.js:3"]);
  });

  test.runIf(has("pytest")).each(["python3 -m pytest", "python3 -m unittest"])("comes from %s", async (command) => {
    const project = makeProject({
      "half.py": "def half(n):\n    return n / 2\n",
      "test_half.py":
        "import unittest\nfrom half import half\n\nclass T(unittest.TestCase):\n    def test(self):\n        self.assertEqual(half(4), 2)\n",
    });
    const change = { "half.py": ["    return", "    if n < 0:\n        return 0\n    return"] };
    expect(gaps(await project.judge(change, { coverage: true, checks: [command] }))).toEqual(["half.py:3"]);
  });
});
