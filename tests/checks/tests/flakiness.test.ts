import { expect, test } from "vitest";
import {
  doubtfulOldFailures,
  findingAfterReruns,
  mayAllBeChance,
  mayFailByChance,
  onceUnconfirmed,
} from "../../../src/checks/tests/rules/flakiness.js";

const source = { shape: "a", names: ["random"] };
const editTo = (after, before = source) => ({ edit: { before, after } });
const plain = { shape: "a", names: ["total"] };

test.each([
  ["is unchanged and draws on chance", {}, [], true],
  ["does not draw on chance", editTo(plain, plain), [], false],
  ["was edited", editTo({ ...source, shape: "b" }), [], false],
  ["is now skipped", { replacement: { results: [{ status: "skipped" }] } }, [], false],
  ["was removed", { replacement: undefined, edit: undefined }, [], false],
  ["does not load", { failure: { kind: "load", status: "failed" } }, [], false],
  ["seems to expect something else", { is: "changed" }, ["tests/b.test.js"], true],
  ["has a new snapshot", { is: "changed" }, ["tests/__snapshots__/a.test.js.snap"], false],
])("whether an old test may have failed by chance if it %s", (_, more, changedTests, expected) => {
  const change = {
    is: "muted",
    failure: { kind: "test", status: "failed" },
    replacement: { results: [{ status: "passed" }] },
    ...editTo(source),
    ...more,
  };
  expect(mayFailByChance({ changedTests: new Set(changedTests) }, change)).toBe(expected);
});

test("the base is asked about an old test whose failure was once not confirmed, and about no other", () => {
  const failure = (id, before) => ({ test: { id, status: "failed" }, before });
  const passed = (id) => ({ id, status: "passed" });
  const failures = [failure("doubted", passed("doubted")), failure("steady", passed("steady")), failure("new")];
  expect(onceUnconfirmed(failures, [{ id: "doubted" }, { id: "new" }, { id: "passes now" }])).toEqual([
    passed("doubted"),
  ]);
});

test.each([
  ["passed", { isFlaky: true, wasFlaky: true }, "flaky", "with and without the change"],
  ["passed", { isFlaky: true, wasFlaky: false }, "flaky", "and did not before"],
  ["passed", { isFlaky: false, wasFlaky: true }, "regression", "passed in some runs before"],
  ["failed", { isFlaky: false, wasFlaky: true }, "regression", "passed in some runs before"],
  ["passed", { isFlaky: false, wasFlaky: false }, "regression", "passed before the change"],
  ["failed", { isFlaky: false, wasFlaky: false }, "old-failure", "fails with and without"],
])("a failure that %s in the baseline, with %o, is %s", (status, flakiness, rule, words) => {
  const now = { id: "a", kind: "test", file: "a.py", titles: ["a"], status: "failed" };
  expect(findingAfterReruns({ name: "tests" }, { test: now, before: { ...now, status } }, flakiness)).toMatchObject({
    rule,
    message: expect.stringContaining(words),
  });
});

test("a few suspects that the base now fails too may be flaky, and many are not", () => {
  const failure = (status) => ({ test: { status: "failed" }, before: { status } });
  const [old, blamed] = [failure("failed"), failure("passed")];
  const among = (newly) =>
    doubtfulOldFailures(
      [old, blamed, ...newly],
      [blamed, ...newly].map((one) => one.test),
    );
  const many = Array.from({ length: 6 }, () => failure("failed"));
  expect(among(many.slice(1))).toEqual(many.slice(1));
  expect(among(many)).toEqual([]);
});

test.each([
  ["at another line, in other words", "assert 9 == 6\na.py:5", 1],
  ["at the same line, in other words", "assert 0.9 < 0.5\na.py:4", 0],
  ["in the same words, at a line that moved", "assert 0.7 < 0.5\na.py:8", 0],
])("an old failure that now comes %s", (_, message, doubtful) => {
  const before = { kind: "test", status: "failed", file: "a.py", message: "assert 0.7 < 0.5\na.py:4" };
  expect(doubtfulOldFailures([{ before, test: { ...before, message } }], [])).toHaveLength(doubtful);
});

test("a few failed tests may be chance, and many are not, nor is a file that does not load", () => {
  const failed = (kind) => ({ is: "failed", result: { kind } });
  const runs = [[failed("test")], Array(6).fill(failed("test")), [failed("test"), failed("load")]];
  expect(runs.map(mayAllBeChance)).toEqual([true, false, false]);
});
