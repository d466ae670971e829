import assert from "node:assert/strict";
import { test } from "node:test";
import { price } from "../src/price.js";

test("shows dollars and cents", () => {
  assert.equal(price(1234), "$12.34");
});

test("keeps a last zero", () => {
  assert.equal(price(1050), "$10.50");
});
