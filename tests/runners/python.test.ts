import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { has } from "../support/needs.js";
import { testBed } from "../support/runners.js";

const files = {
  "tests/test_broken.py": "import unittest\nimport absent\n",
  "tests/test_sums.py": `import os, unittest

class Sums(unittest.TestCase):
    def test_carries(self):
        self.assertEqual(9 + 1, 11)
    def test_a_leaves(self):
        os._exit(0)
    def test_rows(self):
        for n in (1, 2):
            with self.subTest(n=n):
                self.assertEqual(n, 1)
    @unittest.skip("later")
    def test_later(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()

class Stored(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no disk")
    def test_reads(self): pass
`,
};

describe.runIf(has("python3"))("unittest", () => {
  test("reports each test and subtest, and those behind an exit", async () => {
    const bed = await testBed(files);
    const run = await bed.run({}, { command: "python3 -m unittest discover -s tests --failfast" });
    expect(run.runner).toBe("unittest");
    expect(run.states).toEqual({
      "tests/test_broken.py": "load failed",
      "tests/test_sums.py::Sums::test_a_leaves": "failed crashed",
      "tests/test_sums.py::Sums::test_carries": "failed",
      "tests/test_sums.py::Sums::test_rows": "passed",
      "tests/test_sums.py::Sums::test_rows::[n=1]": "passed",
      "tests/test_sums.py::Sums::test_rows::[n=2]": "failed",
      "tests/test_sums.py::Sums::test_later": "skipped",
      "tests/test_sums.py::Sums::test_known": "xfailed",
      "tests/test_sums.py::Stored::test_reads": "failed in setup",
    });
    expect(run.test("test_carries")).toMatchObject({ line: 4, compared: ["10", "11"] });
    expect(run.test("test_carries").message).toMatch(/^AssertionError: 10 != 11\n[^]*test_sums.py", line 5/);
    expect(run.test("tests/test_broken.py").message).toMatch(/^ModuleNotFoundError/);
    expect((await bed.run({}, { files: ["tests/test_broken.py"] })).states).toEqual({
      "tests/test_broken.py": "load failed",
    });
  });

  test("stands in for a pytest that the project mentions and has not installed", async () => {
    const bed = await testBed({ ...files, "tox.ini": "[testenv]\ncommands = pytest\n" });
    execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: bed.root });
    const run = await bed.run();
    expect([run.runner, run.test("test_rows").status]).toEqual(["pytest", "passed"]);
    expect((await bed.run({ "tests/test_more.py": "def test_plain(): pass\n" })).outcome).toBe("tool_missing");
  });
});

test.runIf(has("pytest"))("pytest leaves out a test that crashed, and not its namesake", async () => {
  const bed = await testBed({
    "test_a.py": "import os\ndef test_it(): os._exit(0)\n",
    "test_b.py": "def test_it(): pass\n",
  });
  expect((await bed.run()).states).toEqual({ "test_a.py::test_it": "failed crashed", "test_b.py::test_it": "passed" });
});
