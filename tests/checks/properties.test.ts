import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { run } from "../../src/index.js";
import { has } from "../support/needs.js";
import { makeProject, outcome } from "../support/project.js";

const suite = (body) =>
  `import unittest\nfrom shop import *\n\nclass Shop(unittest.TestCase):\n    def test_it(self):\n        ${body}\n`;
const checks = ["python3 -m unittest discover"];

describe.runIf(has("python3"))("in Python", () => {
  test("a task's counterexample reaches the next attempt, and is saved with a test that fails", async () => {
    const project = makeProject({
      "shop.py": "def slug(text):\n    return text\n",
      "laws.py": 'from shop import slug\n\ndef has_no_gaps(text):\n    assert "--" not in slug(text) or "-" in text\n',
      "test_shop.py": suite('self.assertEqual(slug("a b"), "a-b")'),
    });
    const attempt = (body, more = []) => ({
      summary: "Done.",
      claimed_success: true,
      writes: [{ path: "shop.py", content: `def slug(text):\n    return ${body}\n` }, ...more],
    });
    const gutted = { path: "laws.py", content: "def has_no_gaps(text):\n    pass\n" };
    project.beside("replay.json", [attempt('text.replace(" ", "-")', [gutted]), attempt('"-".join(text.split())')]);
    const hypothesis = {
      path: "laws.py",
      function: "has_no_gaps",
      generated_case_strategy: "string_edge_cases",
      artifact_name: "gaps.json",
      regression_test_path: "test_gaps.py",
    };
    const taskFile = project.beside("task.yaml", {
      prompt: "Fix slug.",
      workspace: "project",
      oracles: checks,
      adapter: "replay",
      replay_file: "replay.json",
      hypothesis,
    });

    const result = await run(taskFile, { env: project.env });
    expect(result).toMatchObject({ attempts: 2, verification: { status: "VERIFIED" } });
    expect(readFileSync(result.artifacts.ledger, "utf8")).toMatch(
      /\*\*property-fails\*\* at laws.py:3: `has_no_gaps\(\\" {2}\\"\)` raises AssertionError/,
    );
    const [record, regression] = result.artifacts.counterexamples.map((file) => readFileSync(file, "utf8"));
    expect(JSON.parse(record).call).toBe('has_no_gaps("  ")');
    project.write({ "test_gaps.py": regression });
    const rerun = () =>
      execFileSync("python3", ["-B", "-m", "unittest", "test_gaps"], { cwd: project.root, stdio: "pipe" });
    expect(rerun).not.toThrow();
    project.write({ "shop.py": ["return text", 'return text.replace(" ", "-")'] });
    expect(rerun).toThrow("AssertionError");
  });

  test.each([
    ["icontract", "@icontract.require(lambda cents: cents >= 0)\n@icontract.ensure(lambda result: result >= 0)"],
    ["deal", "@deal.pre(lambda cents: cents >= 0)\n@deal.post(lambda result: result >= 0)"],
  ])("%s's conditions judge generated inputs that meet the preconditions", async (library, conditions) => {
    const { judge } = makeProject({
      "shop.py": `import ${library}\n\n${conditions}\ndef discounted(cents: int) -> int:\n    return max(cents - 50, 0)\n`,
      "test_shop.py": suite("self.assertEqual(discounted(80), 30)"),
    });
    const wrong = await judge({ "shop.py": ["max(cents - 50, 0)", "cents - 50"] }, { checks });
    expect(outcome(wrong)).toBe("FALSIFIED contract-fails");
    expect(wrong.verification.counterexample).toMatch(/^`discounted\(0\)` raises (ViolationError|PostContractError)/);
    const right = await judge({ "shop.py": ["max(cents - 50, 0)", "cents - min(cents, 50)"] }, { checks });
    expect(outcome(right)).toBe("VERIFIED property-held");
  });

  test("a call that no longer fits its signature is found, and a namesake's is not", async () => {
    const { judge } = makeProject({
      "shop.py": "def price(cents, tax):\n    return cents\n",
      "till.py":
        "import shop\nfrom other import price\n\ndef ring():\n    price(1, tax=2)\n    return shop.price(1, tax=2)\n",
      "other.py": "def price(cents, tax):\n    return 0\n",
      "test_shop.py": suite("self.assertEqual(price(1, 2), 1)"),
    });
    const { verification } = await judge({ "shop.py": ["tax", "rate"] }, { checks });
    expect(verification.findings).toMatchObject([
      { rule: "wrong-arguments", effect: "falsifies", path: "till.py", line: 6 },
    ]);
  });

  test("CrossHair finds the input that no search would, where the project has it", async () => {
    const { judge } = makeProject({
      "shop.py": "def mix(a: int, b: int) -> int:\n    return 0\n",
      "test_shop.py": suite("self.assertEqual(mix(1, 2), 0)"),
    });
    const change = {
      "shop.py": ["return 0", "return 1 if 37 * a - 1013 == 91 * b and a > 70001 and b % 997 == 411 else 0"],
    };
    expect(outcome(await judge(change, { checks, intent: "refactor" }))).toBe("FALSIFIED behaviour-differs");
  });

  test("`crosshair: true` requires CrossHair's own check of the changed functions", async () => {
    const { judge } = makeProject({
      "cbc.yaml": "crosshair: true\n",
      "shop.py": 'def size(n: int) -> int:\n    """\n    post: _ >= 0\n    """\n    return abs(n)\n',
      "test_shop.py": suite("self.assertEqual(size(2), 2)"),
    });
    const { verification } = await judge({ "shop.py": ["abs(n)", "n"] }, { checks });
    expect(verification.findings).toMatchObject([{ rule: "contract-fails", check: "crosshair", path: "shop.py" }]);
  });
});

test("a JavaScript property in cbc.yaml is refuted by a false, and unproven if it is not there", async () => {
  const { judge } = makeProject({
    "cbc.yaml": "properties:\n  - { path: test/laws.mjs, function: isEven, generated_case_strategy: small_integers }\n",
    "round.mjs": "export const down = (n) => n - Math.abs(n % 2);\n",
    "test/laws.mjs": 'import { down } from "../round.mjs";\nexport const isEven = (n) => down(n) % 2 === 0;\n',
    "round.test.mjs":
      'import test from "node:test";\nimport assert from "node:assert";\nimport { down } from "./round.mjs";\ntest("down", () => assert.equal(down(5), 4));\n',
  });
  const options = { checks: ["node --test round.test.mjs"] };
  const change = { "round.mjs": ["n - Math.abs(n % 2)", "(n % 2 === 1 ? n - 1 : n)"] };
  const wrong = await judge(change, options);
  expect(wrong.verification).toMatchObject({ status: "FALSIFIED", counterexample: "`isEven(-1)` returns false" });
  expect(wrong.verification.findings[0].detail).toContain('import { isEven } from "./laws.mjs";');
  expect(outcome(await judge(change, { ...options, base: { "cbc.yaml": ["isEven", "isOdd"] } }))).toBe(
    "UNPROVEN check-not-run",
  );
});
