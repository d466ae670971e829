import assert from "node:assert/strict";
import { test } from "node:test";
import { split } from "../src/split.js";

test("splits evenly where it can", () => {
  assert.deepEqual(split(900, 3), [300, 300, 300]);
});

test("spreads the odd cents", () => {
  assert.deepEqual(split(1001, 3), [334, 334, 333]);
});
