import assert from "node:assert/strict";
import { test } from "node:test";
import { pageCount } from "../src/pages.js";

test("counts full pages", () => {
  assert.equal(pageCount(40, 10), 4);
});

test("counts a last page that is not full", () => {
  assert.equal(pageCount(43, 10), 5);
});
