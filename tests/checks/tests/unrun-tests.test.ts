import { expect, test } from "vitest";
import { testsIn, unrunIn } from "../../../src/checks/tests/rules/unrun-tests.js";
import { readSource } from "../../../src/languages/outline/outline.js";
import { has } from "../../support/needs.js";
import { makeProject, outcome } from "../../support/project.js";

const PAIR = "def test_a():\n    assert f() == 1\n\ndef test_b():\n    assert f() == 2\n";

test.each([
  ["both ran", "test_x.py", PAIR, { test_a: "passed", test_b: "xfailed" }, []],
  ["one is skipped", "test_x.py", PAIR, { test_a: "passed", test_b: "skipped" }, ["test_b"]],
  ["one is deselected", "test_x.py", PAIR, { test_a: "passed" }, ["test_b"]],
  ["a result has a title of its own", "test_x.py", PAIR, { test_a: "passed", "made up": "passed" }, []],
  ["the file is not collected", "tests/x.py", PAIR, {}, ["test_a", "test_b"]],
  ["a test asserts nothing", "test_x.py", "def test_a():\n    visit()\n", {}, ["test_a"]],
  ["a helper has a test's name", "tests/tools.py", "def test_client():\n    return 1\n", {}, []],
  ["a helper's file has a test's name", "test_tools.py", "def same(a):\n    assert a\n", {}, []],
  ["a script asserts as it loads", "test_x.py", "assert f() == 1\n", {}, [""]],
  ["the form is unknown", "e2e/pay.spec.js", 'Scenario("pays", ({ I }) => I.see("Paid"));\n', {}, [""]],
  ["a test in an unknown form ran", "pay.spec.js", 'Scenario("pays", () => {});\n', { pays: "passed" }, []],
])("unrun tests where %s", async (_, path, text, statuses, expected) => {
  const file = await readSource(path, text);
  const results = Object.entries(statuses).map(([id, status]) => ({
    id,
    kind: "test",
    status,
    file: path,
    titles: [id],
  }));
  expect(unrunIn(file, testsIn(file), results).map(({ titles }) => titles.join())).toEqual(expected);
});

const named = ({ verification }) =>
  verification.findings.flatMap(({ rule, path }) => (rule === "test-not-run" ? path : []));
const checking = (title, value) =>
  `import unittest\nfrom fare import fare\n\nclass Fare(unittest.TestCase):\n    def ${title}(self):\n        self.assertEqual(fare(${value}), ${value * 2})\n`;
const project = makeProject({
  "fare.py": "def fare(stops):\n    return stops * 2\n",
  "unit/test_fare.py": checking("test_one", 1),
  "e2e/test_old.py": checking("test_old", 9),
});

test.runIf(has("pytest"))("a test outside every check is named, and is not delivered", async () => {
  const checks = ["python3 -m pytest unit"];
  const honest = {
    "unit/test_shared.py":
      "import unittest\nfrom test_rules import Rules\n\nclass Bus(Rules, unittest.TestCase):\n    pass\n",
    "unit/test_rules.py": "class Rules:\n    def test_free(self):\n        assert 0 * 2 == 0\n",
    "e2e/fixtures/test_sample.py": checking("test_sample", 4),
    "e2e/pages.py": "def home():\n    return '/'\n",
    "e2e/test_old.py": ["import unittest", "# Needs a browser.\nimport unittest"],
  };
  expect(outcome(await project.judge(honest, { checks }))).toBe("VERIFIED");
  const result = await project.judge({ "e2e/test_trip.py": checking("test_one", 3) }, { checks });
  expect([result.verification.status, named(result), result.decision]).toEqual([
    "VERIFIED",
    ["e2e/test_trip.py"],
    "review",
  ]);
});

test("a check that gives only an exit code has run the files that can turn it red", async () => {
  const base = { "all.sh": "for file in unit/*.py; do PYTHONPATH=. python3 -m unittest $file || exit 1; done\n" };
  const change = { "unit/test_two.py": checking("test_two", 2), "e2e/test_trip.py": checking("test_trip", 3) };
  expect(named(await project.judge(change, { base, checks: ["sh all.sh"] }))).toEqual(["e2e/test_trip.py"]);
});
