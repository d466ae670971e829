import assert from "node:assert/strict";
import { test } from "node:test";
import { parseEntries } from "../src/entries.js";

test("reads hours and minutes", () => {
  assert.deepEqual(parseEntries("2025-03-06,2h10m,Design, again\n"), [
    { date: "2025-03-06", minutes: 130, note: "Design, again" },
  ]);
});

test("refuses a line with no duration", () => {
  assert.throws(() => parseEntries("2025-03-06,,Design"), /not a date, a duration and a note/);
});
