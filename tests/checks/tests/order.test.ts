// Tests that share state give other results when only some files run.
import { describe, expect, test } from "vitest";
import {
  asManyAsFit,
  brokenIn,
  contradicts,
  isPartial,
  leavesOutOthers,
} from "../../../src/checks/tests/rules/order.js";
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

test.each([
  ["passed", "failed", true],
  ["failed", "passed", true],
  ["passed", "passed", false],
  ["failed", "failed", false],
])("a test that %s in a part, and %s in the whole, is a contradiction: %s", (here, there, expected) => {
  expect(contradicts(runOf({ a: here }), runOf({ a: there, b: "passed", c: "failed" }))).toBe(expected);
});

test.each([
  [60, ["b", "d"]],
  [4, ["b", "a"]],
  [0, ["b", "a", "c", "d"]],
])("an extra run beside a suite of %d s has room for %j", (seconds, expected) => {
  const tests = Array.from("aaaabbbbccd", (file) => ({ file }));
  expect(asManyAsFit(["b", "a", "c", "d"], { tests, seconds })).toEqual(expected);
});

test("where the tests' times are known, the room is of those", () => {
  const tests = Array.from("abbb", (file) => ({ file, seconds: file === "a" ? 50 : 1 }));
  expect(asManyAsFit(["a", "b"], { tests, seconds: 60 })).toEqual(["b"]);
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

test.runIf(has("pytest"))(
  "an old failure that shows only after another file stays old under a cached baseline",
  async () => {
    const project = makeProject({
      "shelf.py": "SIZES = ['s']\n\ndef twice(n):\n    return n * 2\n",
      "test_1_add.py": "import shelf\n\ndef test_add():\n    shelf.SIZES.append('m')\n    assert shelf.twice(2) == 4\n",
      "test_2_size.py": "import shelf\n\ndef test_sizes():\n    assert shelf.SIZES == ['s']\n",
    });
    for (const body of ["2 * n", "n + n"])
      expect(outcome(await project.judge({ "shelf.py": ["n * 2", body] }, { checks: ["pytest"] }))).toBe(
        "VERIFIED old-failure",
      );
  },
);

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

describe("a new test that leaves state behind", () => {
  const judged = (files, change, check) => makeProject(files).judge(change, { checks: [check] });

  test.runIf(has("pytest"))("hides no regression in another file", async () => {
    const files = {
      "tax.py": "RATES = {'vat': 20}\n\ndef tax(n):\n    return n * RATES.get('vat', 20) / 100\n",
      "test_bills.py": "from tax import tax\n\ndef test_bill():\n    assert tax(100) == 20\n",
    };
    const leaking = {
      "test_a.py": "import tax\n\ndef test_rate():\n    tax.RATES['sales'] = 20\n    assert tax.tax(5) == 1\n",
    };
    const readsSales = (fallback) => ({ "tax.py": ["'vat', 20)", `'sales', ${fallback})`], ...leaking });
    const { verification } = await judged(files, readsSales(0), "pytest");
    expect(verification.findings).toMatchObject([{ rule: "test-muted", test: "test_bill" }]);
    expect(verification.findings[0].message).toContain("state that a new test leaves");
    expect(outcome(await judged(files, readsSales(20), "pytest"))).toBe("VERIFIED");
  });

  test.runIf(has("cargo"))("hides none under Cargo, which runs it first for its name", async () => {
    const files = {
      "Cargo.toml": '[package]\nname = "tax"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
      ".cargo/config.toml": '[env]\nRUST_TEST_THREADS = "1"\n',
      "src/lib.rs": 'pub fn rate() -> String {\n    std::env::var("RATE").unwrap_or("20".into())\n}\n',
      "tests/rate.rs": '#[test]\nfn usual() {\n    assert_eq!(tax::rate(), "20");\n}\n',
    };
    const added =
      '#[test]\nfn given() {\n    std::env::set_var("RATE", "20");\n    assert_eq!(tax::rate(), "20");\n}\n';
    const change = { "src/lib.rs": ['"20"', '"0"'], "tests/rate.rs": files["tests/rate.rs"] + added };
    expect(outcome(await judged(files, change, "cargo test"))).toBe("FALSIFIED test-muted");
  });
});
