import assert from "node:assert/strict";
import { test } from "node:test";
import { billedMinutes } from "../src/billing.js";

test("rounds up to a quarter of an hour", () => {
  assert.equal(billedMinutes(50), 60);
  assert.equal(billedMinutes(45), 45);
});
