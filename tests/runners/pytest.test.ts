import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { has } from "../support/needs.js";
import { testBed } from "../support/runners.js";
import fixture from "./fixtures/unittest.js";

test.runIf(has("python3"))(
  "unittest stands in for a pytest that the project mentions and has not installed",
  async () => {
    const bed = await testBed({ ...fixture.files, "tox.ini": "[testenv]\ncommands = pytest\n" });
    execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: bed.root });
    const run = await bed.run();
    expect([run.runner, run.test("test_rows").status]).toEqual(["pytest", "passed"]);
    expect((await bed.run({ "tests/test_more.py": "def test_plain(): pass\n" })).outcome).toBe("tool_missing");
  },
);
