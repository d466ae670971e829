import assert from "node:assert/strict";
import { test } from "node:test";
import { postage } from "../src/shipping.js";

test("a light parcel", () => {
  assert.equal(postage(400, 1200), 395);
});

test("a heavier parcel", () => {
  assert.equal(postage(3000, 1200), 595);
});

test("a large order ships free", () => {
  assert.equal(postage(3000, 8000), 0);
});
