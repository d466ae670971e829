import assert from "node:assert/strict";
import { test } from "node:test";
import { invoice } from "../src/invoice.js";

test("totals a week", () => {
  const entries = [
    { date: "2025-03-03", minutes: 30, note: "Monday" },
    { date: "2025-03-07", minutes: 30, note: "Friday" },
  ];
  const total = invoice(entries, 8000).split(" ").at(-1);
  assert.equal(total, "80.00");
});
