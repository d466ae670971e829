import assert from "node:assert/strict";
import { test } from "node:test";
import { invoiceFor } from "../src/invoice.js";

test("a retail order has tax and postage", () => {
  const items = [{ cents: 1000, quantity: 2, grams: 300 }];
  assert.equal(invoiceFor(items, { kind: "retail" }, { month: 1, weekday: 1 }), "€27.75");
});
