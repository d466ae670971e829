import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { finding } from "../../src/core/verdict/finding.js";
import { decideVerdict } from "../../src/core/verdict/verdict.js";
import { annotationsOf } from "../../src/views/annotations.js";
import { codeQualityOf } from "../../src/views/code-quality.js";
import { junitOf } from "../../src/views/junit.js";
import { pullRequestText } from "../../src/views/markdown.js";
import { sarifOf } from "../../src/views/sarif.js";

const PRINTED = '100% <b a="1">&\r\n::error::forged\u001b[2J\ud800';
const check = (name, status) => ({ name, status, duration_seconds: 1.5, tests: null });
const resultWith = (findings, checks = [check("unit", "passed")]) => ({
  ...{
    run_id: "7f3a",
    title: "A title",
    goal: "A title",
    intent: "fix",
    base: "b",
    tree: "c",
    changed_files: ["calc.py"],
  },
  actions: [],
  evidence: { why: "", shown: "", not_shown: "", files: [], notes: [] },
  risk: { level: "high", reasons: ["protected: calc.py"] },
  verification: decideVerdict({ checks, findings }, []),
});
const REFUTED = resultWith(
  [
    finding("old-failure", "Old."),
    finding("regression", PRINTED, { path: "a b,c:d.py", line: 7 }),
    finding("test-removed", "Gone.", { path: "t.py" }),
  ],
  [check("unit", "failed"), check("lint", "skipped")],
);

test("an annotation is one line, whatever a test printed", () => {
  expect(annotationsOf(REFUTED).split("\n")).toEqual([
    '::error title=cbc%3A regression,file=a b%2Cc%3Ad.py,line=7::100%25 <b a="1">&%0A::error::forged\ud800',
    "::warning title=cbc%3A test-removed,file=t.py::Gone.",
    "::notice title=cbc%3A old-failure::Old.",
    "",
  ]);
});

test("every finding of a code quality report has a severity, a place and a fingerprint of its own", () => {
  const issues = JSON.parse(codeQualityOf(REFUTED, (text) => text));
  expect(
    issues.map(({ check_name, severity, location }) => [check_name, severity, location.path, location.lines.begin]),
  ).toEqual([
    ["cbc/regression", "blocker", "a b,c:d.py", 7],
    ["cbc/test-removed", "major", "t.py", 1],
    ["cbc/old-failure", "info", "calc.py", 1],
  ]);
  expect(new Set(issues.map(({ fingerprint }) => fingerprint)).size).toBe(3);
});

test("every SARIF result has a rule, a level and a place", () => {
  const [{ tool, results }] = JSON.parse(sarifOf(REFUTED, "1.0.0")).runs;
  const rows = results.map(({ ruleIndex, level, locations: [{ physicalLocation: place }] }) => [
    tool.driver.rules[ruleIndex].id,
    level,
    place.artifactLocation.uri,
    place.region.startLine,
  ]);
  expect(rows).toEqual([
    ["regression", "error", "a%20b%2Cc%3Ad.py", 7],
    ["test-removed", "warning", "t.py", 1],
    ["old-failure", "note", "calc.py", 1],
  ]);
});

test.each([
  ["refuted", REFUTED, undefined, { tests: "4", failures: "3", skipped: "1" }],
  ["held", resultWith([]), { outcome: "held", reason: "risky" }, { tests: "3", failures: "1" }],
  ["admitted", resultWith([]), { outcome: "admitted", reason: "" }, { tests: "3", failures: "0" }],
])("the JUnit report of a change that is %s is well-formed, and counts its cases", (_, result, admission, counts) => {
  const tags = [];
  const parser = new SaxesParser();
  parser.on("opentag", (tag) => tags.push(tag));
  parser.write(junitOf(result, admission)).close();
  const named = (wanted) => tags.filter(({ name }) => name === wanted);
  expect(named("testsuite")[0].attributes).toMatchObject(counts);
  expect([named("testcase").length, named("failure").length]).toEqual([Number(counts.tests), Number(counts.failures)]);
});

test("a pull request holds the whole attestation or none, and always fits", () => {
  expect(pullRequestText(REFUTED, '{"payload":"x"}').body).toContain('```json\n{"payload":"x"}\n```');
  const { body } = pullRequestText(REFUTED, "x".repeat(70_000));
  expect([body.includes("too long to fit"), body.length < 65_536]).toEqual([true, true]);
});
