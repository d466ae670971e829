import assert from "node:assert/strict";
import { test } from "node:test";
import { reserve } from "../src/stock.js";

test("a negative quantity cannot add stock", () => {
  assert.throws(() => reserve({ mug: 3 }, "mug", -2), RangeError);
});
