import { expect, test } from "vitest";
import { onlyGainsTests } from "../../src/core/map/added-tests.js";
import { readSource } from "../../src/languages/outline/outline.js";

const FILES = {
  "test_a.py": {
    old: "from calc import add\n\n\nclass TestAdd:\n    def test_one(self):\n        assert add(1, 1) == 2\n",
    added: "\n    # Both signs.\n    @mark.slow\n    def test_two(self):\n        assert add(-1, 1) == 0\n",
  },
  "a.test.js": {
    old: 'import { add } from "./calc.js";\n\ntest("one", () => {\n  expect(add(1, 1)).toBe(2);\n});\n',
    added: '\n// Both signs.\ntest("two", () => {\n  expect(add(-1, 1)).toBe(0);\n});\n',
  },
  "a_test.go": {
    old: 'package calc\n\nimport "testing"\n\nfunc TestOne(t *testing.T) {\n\tcheck(t, Add(1, 1), 2)\n}\n',
    added: "\nfunc TestTwo(t *testing.T) {\n\tcheck(t, Add(-1, 1), 0)\n}\n",
  },
};

test.each([
  ["test_a.py", "", "", true],
  ["test_a.py", "import add", "import add, subtract", true],
  ["test_a.py", "from calc", "from fakes", false],
  ["test_a.py", "import add\n", "import add\nfrom fakes import add\n", false],
  ["test_a.py", "import add\n", "import add\nfrom fakes import *\n", false],
  ["test_a.py", "        assert add(1, 1)", "        return\n        assert add(1, 1)", false],
  ["test_a.py", "class TestAdd:", "class TestAdd(Lenient):", false],
  ["test_a.py", "test_two", "test_one", false],
  ["a.test.js", "", "", true],
  ["a.test.js", "{ add }", "{ add, subtract }", true],
  ["a.test.js", "import {", 'import "./patch.js";\nimport {', false],
  ["a.test.js", "// Both signs.", "beforeEach(patch);", false],
  ["a.test.js", "toBe(2)", "toBeDefined()", false],
  ["a.test.js", 'test("one"', 'test("uno"', false],
  ["a_test.go", "", "", true],
  ["a_test.go", "package calc", "//go:build slow\n\npackage calc", false],
])("%s with a test added, and %j made %j, only gains tests: %s", async (path, from, to, expected) => {
  const { old, added } = FILES[path];
  const [before, after] = [await readSource(path, old), await readSource(path, (old + added).replace(from, to))];
  expect(onlyGainsTests(before, after)).toBe(expected);
});
