import { expect, test } from "vitest";
import { fold } from "../../src/core/run/fold.js";
import { finding } from "../../src/core/verdict/finding.js";
import { decideVerdict } from "../../src/core/verdict/verdict.js";
import { annotatedPatch } from "../../src/views/annotated-patch.js";
import { checkOutcome, describePurpose } from "../../src/views/check-outcome.js";
import { headlines, lineState } from "../../src/views/evidence-text.js";
import { pullRequestText } from "../../src/views/markdown.js";
import { describeMerge } from "../../src/views/merge.js";
import { nextCommands, stateOf } from "../../src/views/next-steps.js";
import { textOfEvent } from "../../src/views/queue-progress.js";
import { resultOf } from "../../src/views/result.js";
import { summaryOf } from "../../src/views/summary.js";
import { contractWith } from "../core/arbitraries.js";

const PATHS = ["README.md", "src/big.py", "src/tax.py", "tests/test_tax.py"];
const changes = PATHS.map((path) => ({ path, old_path: path, status: "modified", lines: /big/.test(path) ? 90 : 3 }));
const verification = decideVerdict(
  {
    checks: [{ name: "unit", status: "passed", duration_seconds: 1, tests: { passed: 4, failed: 0, skipped: 0 } }],
    findings: [
      finding("statement-not-run", "No test runs it.", { path: "src/tax.py", line: 9 }),
      finding("old-failure", "Old."),
    ],
    witnesses: [{ check: "unit", test: "test_rate", path: "tests/test_tax.py", line: 2, weak: false }],
    watched_lines: [{ path: "src/tax.py", ran: [8], not_run: [9] }],
  },
  [],
);
const risk = { level: "high", reasons: ["a large diff"] };
const events = [
  { type: "run_started", order: "order", contract: contractWith({}) },
  { type: "candidate_committed", attempt: 1, candidate: { commit: "c", tree: "t", changes } },
  { type: "verdict_reached", attempt: 1, verification },
  { type: "decision_made", attempt: 1, risk, decision: "escalate", reason: "it needs a person" },
  { type: "run_settled", state: "waiting_human" },
].map((fact, seq) => ({ ...fact, seq, run_id: "run", task_id: "task", at: "2030-01-01T10:00:00Z" }));
const result = resultOf(fold(events), { ledger: "", patch: "" });
const ORDER = ["src/tax.py", "src/big.py", "tests/test_tax.py", "README.md"];

test("three lines say why a change waits, what was shown and what was not", () => {
  expect(headlines(result)).toEqual([
    ["Why it waits", "It needs a person. Risk: a large diff."],
    ["Shown", "1 check passed (4 tests); 1 test went from red to green; the tests ran 1 changed line."],
    ["Not shown", "No test ran 1 changed line; which lines of src/big.py ran is not known."],
  ]);
});

test("a file with a doubt comes first, and each note is at its file and line", () => {
  const { files, notes } = result.evidence;
  expect(files.map(({ path }) => path)).toEqual(ORDER);
  expect([8, 9, 10].map((line) => lineState(files[0], line))).toEqual(["ran", "not run", "unknown"]);
  expect([files[0].notes, files[2].notes, notes]).toMatchObject([
    [{ kind: "finding", line: 9, finding: 0 }],
    [{ kind: "witness", line: 2 }],
    [{ label: "old-failure" }],
  ]);
});

test("the terminal and the pull request have the same words in the same order", () => {
  const patch = PATHS.map((path) => `diff --git a/${path} b/${path}\n@@ -7,2 +7,3 @@\n a\n-b\n+c\n+d\n`).join("");
  const terminal = summaryOf(result, (_, text) => text, { patch });
  for (const text of [terminal, pullRequestText(result, null).body]) {
    let rest = text;
    for (const words of [...headlines(result).flat(), ORDER[0], "No test runs it.", ...ORDER.slice(1), "Old."]) {
      expect(rest).toContain(words);
      rest = rest.slice(rest.indexOf(words));
    }
  }
  expect(terminal.match(/(?<=diff --git a\/)\S+|\S+(?= {2}← no test)/g)).toEqual(ORDER.toSpliced(1, 0, "+d"));
});

const plain = (_, text) => text;

test.each(["", "diff --git a/README.md b/README.md\n"])(
  "a zone is named and explained once, with the patch %j",
  (patch) => {
    const yellow = { level: "medium", reasons: ["YELLOW (a new file): src/tax.py"] };
    const rated = resultOf(fold(events.with(3, { ...events[3], risk: yellow })), { ledger: "", patch: "" });
    const said = summaryOf(rated, plain, { patch });
    expect(said.match(/YELLOW \S+|escalate|waiting_human/g)).toEqual(["YELLOW (a", "YELLOW means"]);
    expect(said).toMatch(/^Risk +medium/m);
  },
);

test("the summary of a verdict that is not VERIFIED is said once, apart from its finding", () => {
  const unproven = decideVerdict({ ...verification, findings: [finding("no-witness", "Nothing shows it.")] }, []);
  const waiting = resultOf(fold(events.with(2, { ...events[2], verification: unproven })), { ledger: "", patch: "" });
  const texts = ["", "diff --git a/README.md b/README.md\n"].map((patch) => summaryOf(waiting, plain, { patch }));
  for (const text of [...texts, pullRequestText(waiting, null).body]) {
    expect(text.match(/Nothing shows it/g)).toHaveLength(2);
    expect(text.match(/it needs a person/gi)).toHaveLength(1);
  }
});

test("a second look names the approved edits that were dropped", () => {
  const run = fold(events);
  const approved = { ...run, approval: { by: "ada" } };
  const attempts = [{ ...run.attempts[0], candidate: { tree: "u", changes: changes.slice(1) } }];
  const { evidence } = resultOf({ ...run, cause: "rebase", before: approved, attempts }, { ledger: "", patch: "" });
  expect(evidence.why).toContain("Unlike what was approved, it does not change README.md.");
});

test.each([
  ["/*\u001b]*/ steal(); /*\u0007*/", "/*⟨U+001B⟩]*/ steal(); /*⟨U+0007⟩*/"],
  ["# note\rindex = steal()", "# note⟨U+000D⟩index = steal()"],
  ["a\u2028diff --git a/x b/x", "a⟨U+2028⟩diff --git a/x b/x"],
  ["run(\u3164, '\u{E0041}\u202e')", "run(⟨U+3164⟩, '⟨U+E0041⟩⟨U+202E⟩')"],
  ["is\u200dAdmin", "is⟨U+200D⟩Admin"],
  ["\t'👩‍🎨 ⚠️ می‌رود'\r", "\t'👩‍🎨 ⚠️ می‌رود'"],
])("the terminal shows all of the added line %j", (line, shown) => {
  const lines = annotatedPatch(`diff --git a/a b/a\n@@ -1 +1 @@\n+${line}\n--- old\n+++ new\n`, [], plain);
  expect(lines.slice(2)).toEqual([`+${shown}`, "--- old", "+++ new"]);
});

test("a decision is shown only while it is in force", () => {
  const said = [{}, { advisory: true }, { approved_by: "ada" }].map((own) => summaryOf({ ...result, ...own }, plain));
  expect(said.map((text) => /^Decision +(.*)/m.exec(text)?.[1])).toEqual(["it needs a person", undefined, undefined]);
  expect(textOfEvent(events[3])).toBe("it needs a person");
});

test.each([
  ["waiting_human", null, "waiting for you"],
  ["waiting_capacity", "codex has no capacity", "waiting for capacity: codex has no capacity"],
  ["waiting_capacity", "pull request #4 is open: CI runs", "waiting: pull request #4 is open: CI runs"],
])("the state %s, for the reason %j, reads as %s", (state, state_reason, words) => {
  expect(stateOf({ ...result, state, state_reason })).toBe(words);
});

test("the advice on a change that was left out of a merge leads back to the merge", () => {
  const obstacle = "you have uncommitted work in src/tax.py";
  const held = { ...result, state: "completed", merge: { state: "behind", target: "main", obstacle } };
  expect(nextCommands(held).map(([command]) => command)).toContain("cbc merge run");
  expect(describeMerge({ tasks: [{ ...held, merge: null, reason: obstacle, next: [] }] }, plain)).toContain(
    "run the same `cbc merge` again",
  );
});

test("the advice to approve an UNPROVEN change has the flag that it needs", () => {
  const unproven = { ...result, controls: ["approve"], verification: { ...verification, status: "UNPROVEN" } };
  expect(nextCommands(unproven).map(([command]) => command)).toContain('cbc approve run --reason "…"');
});

const TESTS = { passed: 2, failed: 1, skipped: 0 };
test.each([
  ["failed", TESTS, "candidate", "2 passed, 1 failed"],
  ["failed", TESTS, "old tests on the new code", "2 passed, 1 failed"],
  ["failed", TESTS, "new tests on the old code", "2 passed, 1 red, as expected"],
  ["failed", TESTS, "mutant 2 of 9", "2 passed, 1 red, as expected"],
  ["failed", null, "with the changed files broken", "red, as expected"],
  ["failed", TESTS, "baseline", "2 passed, 1 already red"],
  ["passed", TESTS, undefined, "2 passed, 1 already red"],
  ["timed_out", null, "canary", "timed out"],
])("a run that %s, with %j, for %s, reads as %s", (status, tests, purpose, words) => {
  expect(checkOutcome({ status, tests }, purpose)).toBe(words);
});

test.each([
  ["baseline", "before the change"],
  ["candidate again, watched", "after the change again, watched"],
  ["canary again", "with failures planted in the tests, again"],
  ["witness on the old code again", "the red-to-green tests on the old code, again"],
  ["with the signs hidden, again", "with the signs of a test run hidden, again"],
  ["mutant 2 of 9, all tests", "with planted bug 2 of 9, all tests"],
  ["new tests on the old code", "new tests on the old code"],
])("the stored purpose %s reads as %s", (stored, shown) => {
  expect(describePurpose(stored)).toBe(shown);
});
