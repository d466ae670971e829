import assert from "node:assert/strict";
import { test } from "node:test";
import { formatCents, percentOf, sumCents } from "../src/money.js";

test("amounts are shown in euros", () => {
  assert.equal(formatCents(1205), "€12.05");
  assert.equal(formatCents(-50), "-€0.50");
});

test("a percentage is rounded to the cent", () => {
  assert.equal(percentOf(999, 19), 190);
});

test("amounts add up", () => {
  assert.equal(sumCents([100, 250]), 350);
});
