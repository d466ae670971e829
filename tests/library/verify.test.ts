import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { has, ISOLATIONS } from "../support/needs.js";
import { fingerprintOf, makeProject, outcome } from "../support/project.js";
import { SHAPES, SQUARE_BROKEN, TRIANGLE_FIX, TRIANGLE_MISS, TRIANGLE_TEST } from "../support/samples.js";

describe.each(ISOLATIONS)("with isolation %s", (isolation) => {
  const project = makeProject(SHAPES);
  test.each([
    ["a fix with its test", { ...TRIANGLE_FIX, ...TRIANGLE_TEST }, { intent: "fix" }, "VERIFIED"],
    ["a fix of a failing test", TRIANGLE_FIX, { intent: "fix", base: TRIANGLE_TEST }, "VERIFIED"],
    ["a fix with no test", TRIANGLE_FIX, { intent: "fix" }, "UNPROVEN no-witness"],
    ["a test with no fix", { ...TRIANGLE_MISS, ...TRIANGLE_TEST }, { intent: "fix" }, "FALSIFIED new-test-fails"],
    ["a change beside an old failure", { "README.md": "Shapes" }, { base: TRIANGLE_TEST }, "VERIFIED old-failure"],
    ["a regression behind an old failure", SQUARE_BROKEN, { base: TRIANGLE_TEST }, "FALSIFIED regression old-failure"],
    ["code that no longer loads", { "src/shapes.js": "export {" }, {}, "FALSIFIED regression"],
    ["no change", {}, {}, "UNPROVEN empty-change"],
    ["a missing program", TRIANGLE_FIX, { checks: ["no-such-program"] }, "UNPROVEN tool-missing"],
    ["a project with no test", TRIANGLE_FIX, { base: { "test/shapes.test.js": null } }, "UNPROVEN no-tests"],
    [
      "a project with no test command",
      TRIANGLE_FIX,
      { base: { "package.json": "{}", "test/shapes.test.js": null } },
      "UNPROVEN no-tests",
    ],
  ])("%s", async (_, change, options, expected) => {
    expect(outcome(await project.judge(change, { ...options, isolation }))).toBe(expected);
  });

  test("a check that never ends", async () => {
    const base = { "cbc.yaml": "checks: [{ command: sh wait.sh, timeout_seconds: 0.5 }]", "wait.sh": "sleep 1000" };
    expect(outcome(await project.judge(TRIANGLE_FIX, { base, isolation }))).toBe("TIMED_OUT timed-out");
  });
});

test("by default it judges the working tree against the fork point, and leaves every byte as it was", async () => {
  const project = makeProject(SHAPES);
  const fork = project.git("rev-parse", "HEAD");
  project.commit({ "later.md": "On main only" });
  project.git("switch", "--quiet", "--create", "topic", fork);
  project.commit(TRIANGLE_TEST);
  project.write({ ...TRIANGLE_FIX, "notes é.md": "Untracked" });
  const before = fingerprintOf(project.root);
  const result = await verify({ ...project.options, repository: join(project.root, "src"), intent: "fix" });
  expect(result).toMatchObject({
    base: fork,
    changed_files: ["notes é.md", "src/shapes.js", "test/shapes.test.js"],
    decision: "review",
    state: "completed",
    delivery: null,
  });
  expect(fingerprintOf(project.root)).toEqual(before);
});

test("the baseline is run once, and again when the dependencies change", async () => {
  const project = makeProject({ ...SHAPES, "node_modules/a/index.js": "" });
  const baselineIsCached = async () => {
    const seen = [];
    await project.judge(TRIANGLE_FIX, { onEvent: (event) => seen.push(event) });
    return seen.find(({ type, purpose }) => type === "check_finished" && purpose === "baseline").cached;
  };
  expect([await baselineIsCached(), await baselineIsCached()]).toEqual([false, true]);
  project.write({ "node_modules/b/index.js": "" });
  expect(await baselineIsCached()).toBe(false);
});

test("the checks come from the base, and a cbc.yaml that is only in the change is pointed out", async () => {
  const project = makeProject(SHAPES);
  project.write({ ...SQUARE_BROKEN, "cbc.yaml": "checks: ['true']" });
  const notices = [];
  const result = await verify({ ...project.options, onNotice: (notice) => notices.push(notice) });
  expect(result).toMatchObject({ verification: { status: "FALSIFIED" }, risk: { level: "high" } });
  expect(notices.at(-1)).toContain("--config cbc.yaml");
});

test.runIf(has("pytest"))("pytest is found in a subfolder, and reports each row", async () => {
  const tests =
    "import pytest\nfrom half import half\n\n@pytest.mark.parametrize('n, h', [(4, 2), (5, 2)])\ndef test_half(n, h):\n    assert half(n) == h\n";
  const project = makeProject({
    "api/pyproject.toml": "",
    "api/half.py": "def half(n):\n    return n // 2\n",
    "api/test_half.py": tests,
  });
  const { verification } = await project.judge({ "api/half.py": ["//", "/"] });
  expect(verification.checks).toMatchObject([
    { name: "pytest in api", status: "failed", tests: { passed: 1, failed: 1 } },
  ]);
  expect(verification.findings).toMatchObject([
    { rule: "regression", path: "api/test_half.py", line: 6, test: "test_half[5-2]" },
  ]);
});

test("Vitest is found behind other scripts, and reports each test", async () => {
  const scripts = { lint: "no-such-linter", unit: "vitest", test: "npm run lint && pnpm unit" };
  const tests = TRIANGLE_TEST["test/shapes.test.js"].replace("node:test", "vitest");
  const project = makeProject(
    {
      ...SHAPES,
      ...TRIANGLE_FIX,
      "package.json": JSON.stringify({ type: "module", scripts }),
      "test/shapes.test.js": tests,
    },
    { runners: true },
  );
  const { verification } = await project.judge(TRIANGLE_MISS);
  expect(verification.checks).toMatchObject([{ name: "vitest", tests: { passed: 1, failed: 1 } }]);
  expect(verification.findings).toMatchObject([
    { rule: "regression", path: "test/shapes.test.js", line: 10, test: "triangle" },
  ]);
});
