import { setImmediate as settled } from "node:timers/promises";
import { expect, test } from "vitest";
import { ExpectedRuns } from "../../src/checks/expected-runs.js";

test("one expected run goes on beside the one that is waited for, and each answers once", async () => {
  const [runs, seen, finish] = [new ExpectedRuns(), [], {}];
  const add = (name) =>
    runs.add(name, name, () => {
      seen.push(name);
      const result = new Promise((resolve) => {
        finish[name] = () => resolve(name);
      });
      return { result, cancel: async () => seen.push(`cancel ${name}`) };
    });
  for (const name of ["a", "a", "b", "c", "d", "e"]) add(name);
  expect(seen).toEqual(["a"]);
  finish.a();
  await settled();
  expect([await runs.take("a"), runs.take("a"), seen]).toEqual(["a", undefined, ["a", "b"]]);
  void runs.take("d");
  expect(seen).toEqual(["a", "b", "d"]);
  void runs.take("b");
  await runs.drop([]);
  finish.c();
  await settled();
  expect(seen).toEqual(["a", "b", "d", "c", "cancel c"]);
});
