import { expect, test } from "vitest";
import { staleIn } from "../../../src/checks/tests/rules/stale-results.js";

/** Two tests of one file. */
const runOf = (statuses, more = {}) => ({
  outcome: "finished",
  tests: statuses.map((status, n) => ({ id: `t${n}`, kind: "test", file: "a.py", titles: [`t${n}`], status })),
  ...more,
});

test.each([
  ["a new failure is first tried alone", ["passed", "passed"], ["failed", "passed"], ["t0"], true],
  ["an old failure needs its file", ["failed", "passed"], ["failed", "passed"], ["t0"], false],
  ["so does a new skip", ["passed", "passed"], ["skipped", "passed"], ["t0"], false],
  ["all tests of a file are not alone", ["passed", "passed"], ["failed", "failed"], ["t0", "t1"], false],
  ["a pass raises no doubt", ["failed", "passed"], ["passed", "passed"], [], false],
])("in a cached baseline, %s", (_, before, now, ids, areTriedAlone) => {
  const stale = staleIn(runOf(before, { cached: true }), runOf(now), true);
  expect([stale.tests.map(({ id }) => id), stale.areTriedAlone]).toEqual([ids, areTriedAlone]);
});

test("a baseline that has just run is not asked again, nor a short suite's test alone", () => {
  const [before, now] = [runOf(["passed", "passed"]), runOf(["failed", "passed"])];
  expect(staleIn(before, now, true).tests).toEqual([]);
  expect(staleIn({ ...before, cached: true }, now, false)).toEqual({ tests: [before.tests[0]], areTriedAlone: false });
});
