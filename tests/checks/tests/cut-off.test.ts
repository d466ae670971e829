import { expect, test } from "vitest";
import { makeProject, outcome } from "../../support/project.js";

const inNode = (hook) => ({
  "package.json": "{}",
  "sums.js": "exports.add = (a, b) => a + b;\n",
  // Jest starts with the largest file.
  "test/a.test.js":
    'const { add } = require("../sums.js");\nit("adds", () => require("assert").equal(add(1, 2), 3));\n',
  "test/b.test.js": `describe("b", () => { ${hook}(() => process.exit(1)); it("waits", () => {}); });\n`,
  "test/c.test.js": 'it("is cut off", () => {});\n',
});
const IN_PYTHON = {
  "sums.py": "def add(a, b):\n    return a + b\n",
  "test_sums.py": `import sys, unittest, sums

class A(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(sums.add(1, 2), 3)

class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        sys.exit(1)

    def test_waits(self):
        pass
`,
};

test.each([
  ["npx mocha", inNode("before"), "sums.js"],
  ["npx jest --runInBand", inNode("beforeAll"), "sums.js"],
  ["python3 -m unittest", IN_PYTHON, "sums.py"],
])("under %s, an old crash between tests leaves a change unproven", async (check, files, source) => {
  const result = await makeProject(files, { runners: true }).judge(
    { [source]: ["a + b", "b + a"] },
    { checks: [check] },
  );
  expect(outcome(result)).toBe("UNPROVEN check-not-run old-failure");
});
