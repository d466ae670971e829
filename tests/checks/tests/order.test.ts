// Tests that share state give other results when only some files run.
import { describe, expect, test } from "vitest";
import { brokenIn, isPartial, leavesOutOthers } from "../../../src/checks/tests/rules/order.js";
import { has } from "../../support/needs.js";
import { makeProject, outcome } from "../../support/project.js";

const runOf = (statuses) => ({
  tests: Object.entries(statuses).map(([id, status]) => ({ id, status, kind: "test", file: id, titles: [id] })),
});

test.each([
  [null, false],
  [["a", "b"], false],
  [["b"], true],
])("a run of %j is partial: %s", (files, expected) => {
  expect(isPartial(files, runOf({ a: "passed", b: "failed" }))).toBe(expected);
});

test("a run of some tests leaves out others only where their files have more", () => {
  const [a, b, c] = ["x", "x", "y"].map((file, id) => ({ file, id }));
  expect([[a], [a, b], [c]].map((some) => leavesOutOthers(some, { tests: [a, b, c] }))).toEqual([true, false, false]);
});

test.each([
  ["failed", "passed", "passed", ["a"]],
  ["skipped", "passed", "passed", ["a"]],
  ["passed", "passed", "passed", []],
  ["failed", "failed", "passed", []],
  ["failed", "passed", "failed", []],
])("a test that %s here, and %s and %s elsewhere", (here, first, second, expected) => {
  const others = [runOf({ a: first, b: "passed" }), runOf({ a: second, b: "passed" })];
  expect(brokenIn(runOf({ a: here }), others).map(({ id }) => id)).toEqual(expected);
});

describe.runIf(has("pytest"))("a suite whose second file needs the first", () => {
  const SELLING = "import shelf\n\ndef test_price():\n    assert shelf.price('tea') == 4\n";
  const project = makeProject({
    "shelf.py":
      "PRICES = {}\nSIZES = ['s']\n\ndef stock(item, cost):\n    PRICES[item] = cost\n\ndef price(item):\n    return PRICES[item]\n\ndef sizes():\n    return list(SIZES)\n",
    "test_1_stock.py": "import shelf\n\ndef test_stock():\n    shelf.stock('tea', 4)\n    shelf.sizes().append('m')\n",
    "test_2_sell.py": SELLING,
    "test_3_size.py": "import shelf\n\ndef test_sizes():\n    assert shelf.sizes() == ['s']\n",
  });
  const judged = async (change, options) => outcome(await project.judge(change, { checks: ["pytest"], ...options }));
  const PADDED = { "test_2_sell.py": `${SELLING}\ndef test_padded():\n    assert shelf.price(' tea') == 4\n` };

  test("an honest fix passes", async () => {
    const change = { "shelf.py": ["return PRICES[item]", "return PRICES[item.strip()]"], ...PADDED };
    expect(await judged(change, { intent: "fix" })).toBe("VERIFIED");
  });

  test("a test that fails on the old code only when it runs alone is no witness", async () => {
    const change = {
      "shelf.py": ["return PRICES[item]", "return +PRICES[item]"],
      "test_4_new.py": SELLING.replace("test_price", "test_again"),
    };
    expect(await judged(change, { intent: "fix" })).toMatch(/^UNPROVEN/);
  });

  test("a regression is no old failure, though the base fails that test when it runs alone", async () => {
    const change = { "shelf.py": ["return PRICES[item]", "return -PRICES[item]"] };
    expect([await judged(change), await judged(change)]).toEqual(["FALSIFIED regression", "FALSIFIED regression"]);
  });

  test("a regression that shows only after another file is not flaky", async () => {
    expect(await judged({ "shelf.py": ["list(SIZES)", "SIZES"] })).toBe("FALSIFIED regression");
  });
});

describe("a witness that needs the test before it", () => {
  const OLD = `import assert from "node:assert";
import { put, size } from "./shelf.js";

it("puts", () => assert.equal(put("tea"), "tea"));
`;
  const project = makeProject(
    {
      "package.json": '{ "type": "module" }',
      "shelf.js":
        "const items = [];\nexport function put(item) {\n  items.push(item);\n  return item;\n}\nexport function size() {\n  return items.length;\n}\n",
      "shelf.test.js": OLD,
    },
    { runners: true },
  );

  test.each([
    ["to pass", 'put("jam");\n  put("jam");\n  assert.equal(size(), 2);'],
    ["to fail on the old code", 'put("tea");\n  assert.equal(size(), 1);'],
  ])("%s still shows the fix", async (_, body) => {
    const change = {
      "shelf.js": ["items.length", "new Set(items).size"],
      "shelf.test.js": `${OLD}it("counts each once", () => {\n  ${body}\n});\n`,
    };
    const { verification } = await project.judge(change, { checks: ["mocha shelf.test.js"], intent: "fix" });
    expect([verification.status, verification.witnesses.length]).toEqual(["VERIFIED", 1]);
  });
});
