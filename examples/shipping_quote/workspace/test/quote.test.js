import assert from "node:assert/strict";
import { test } from "node:test";
import { quote } from "../src/quote.js";

test("charges by the kilogram", () => {
  assert.equal(quote(2000), 600);
});

test("charges a started kilogram in full", () => {
  assert.equal(quote(2300), 750);
});
