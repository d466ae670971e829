import assert from "node:assert/strict";
import { test } from "node:test";
import { reserve, runningLow } from "../src/stock.js";

test("reserving lowers the level, and never below nothing", () => {
  assert.deepEqual(reserve({ mug: 3 }, "mug", 2), { mug: 1 });
  assert.throws(() => reserve({ mug: 3 }, "mug", 4), RangeError);
});

test("what is running low", () => {
  assert.deepEqual(runningLow({ mug: 1, pot: 9 }, 5), ["mug"]);
});
