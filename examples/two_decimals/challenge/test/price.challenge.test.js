import assert from "node:assert/strict";
import { test } from "node:test";
import { price } from "../src/price.js";

test("tens of cents have two decimals", () => {
  assert.equal(price(1050), "$10.50");
});

test("whole dollars have two decimals", () => {
  assert.equal(price(700), "$7.00");
});

test("single cents stay as they are", () => {
  assert.equal(price(5), "$0.05");
});
