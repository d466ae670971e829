import { expect, test } from "vitest";
import { EMPTY_TALLY } from "../../src/core/ledger/run-row.js";
import { describeStatus } from "../../src/views/status.js";
import { describeTrends } from "../../src/views/trends.js";

const plain = (_style, text) => text;

test.each([
  [
    { runs: 37, judged: 1, verified: 1, seconds: 50, judged_seconds: 8 },
    /100% +0 +8\.0 s +none reported +none reported/,
  ],
  [{ runs: 2, seconds: 5 }, /^\S+ +2 +0 +none reported +none reported$/],
  [{ tokens: 30, unpriced_tokens: 30 }, /30 +none reported$/],
  [{ tokens: 30 }, /30 +\$0\.00$/],
  [{ tokens: 30, unpriced_tokens: 10, cost_usd: 1.5 }, /30 +\$1\.50$/],
])("trends shows nothing unknown as zero: %o", (figures, row) => {
  const days = [{ day: "2030-01-02", ...EMPTY_TALLY, judged_seconds: 0, ...figures }];
  expect(describeTrends({ days, comparisons: [] }, plain).split("\n")[1]).toMatch(row);
});

test.each([
  [{ tokens: 30, unpriced_tokens: 30 }, "30 tokens; cost: none reported."],
  [{ tokens: 30, unpriced_tokens: 10, cost_usd: 1.5 }, "30 tokens, $1.50; no price for 10 tokens."],
  [{ tokens: 30, cost_usd: 2, notional_cost_usd: 1 }, "30 tokens, $2.00, of which $1.00 is notional."],
])("status says what today has cost, and what has no price: %o", (figures, words) => {
  const today = { ...EMPTY_TALLY, ...figures };
  expect(describeStatus({ queue: { state: "open" }, counts: {}, today, tasks: [], abandoned: [] }, plain)).toContain(
    words,
  );
});
