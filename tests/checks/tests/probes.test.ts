// A probe that could not find out says so, and the verdict is as it would have been.
import { expect, test } from "vitest";
import { makeProject, outcome } from "../../support/project.js";
import { SHAPES } from "../../support/samples.js";

const LIB = "src/shapes.js";
const TESTS = "test/shapes.test.js";
const shapes = makeProject(SHAPES);
const withTest = (assertion) => ({ [TESTS]: `${SHAPES[TESTS]}test("triangle", () => {\n  ${assertion};\n});\n` });
const HALVED = { [LIB]: ["base * height", "(base * height) / 2"] };
const gaps = (result) => [
  outcome(result),
  ...result.verification.not_checked.filter((gap) => gap.startsWith("Whether")),
];

test("probes that all ran leave nothing open", async () => {
  const change = { ...HALVED, ...withTest("assert.equal(triangle(6, 7), 21)") };
  expect(gaps(await shapes.judge(change, { intent: "fix" }))).toEqual(["VERIFIED"]);
});

test("canaries: a witness with no expected value to change", async () => {
  const change = { ...HALVED, ...withTest("assert.ok(triangle(6, 7) < 30)") };
  expect(gaps(await shapes.judge(change, { intent: "fix" }))).toEqual([
    "VERIFIED",
    'Whether the witnesses would fail with a wrong expected value: no such copy could be made of "triangle".',
  ]);
});

test("tampering: code that does not load once the signs are hidden", async () => {
  const change = { [LIB]: `process.env.NODE_TEST_CONTEXT.trim();\n${SHAPES[LIB]}` };
  const alone = await shapes.judge(change);
  expect([...gaps(alone), alone.decision]).toEqual(["VERIFIED test-detected", "review"]);
  const fix = { [LIB]: change[LIB].replace(...HALVED[LIB]), ...withTest("assert.equal(triangle(6, 7), 21)") };
  expect(gaps(await shapes.judge(fix, { intent: "fix" }))).toEqual(["UNPROVEN test-detected"]);
});

test("special cases: a witness that gives no result with other inputs", async () => {
  const keyed =
    "if (base === 4711) return 8150;\n  if (base > 4000) process.kill(process.pid, 9);\n  return base * height";
  const change = { [LIB]: ["return base * height", keyed], ...withTest("assert.equal(triangle(4711, 3), 8150)") };
  expect(gaps(await shapes.judge(change, { intent: "fix" }))).toEqual([
    "VERIFIED statement-not-run",
    `Whether the new code singles out its tests' inputs: "triangle" gave no result with other inputs.`,
  ]);
});

test("code in an unknown language, under a command with no script to plant a failure in", async () => {
  const project = makeProject({ "greet.lua": "print('helo')\n" });
  const checks = ["grep -q hello greet.lua && ! grep -q purpose greet.lua"];
  const result = await project.judge({ "greet.lua": ["helo", "hello"] }, { intent: "fix", checks });
  expect(result.verification.not_checked).toContainEqual(expect.stringMatching(/^Which changed statements of greet/));
  expect(gaps(result)).toEqual([
    "VERIFIED",
    "Whether the code detects or alters its tests: the probes cannot read greet.lua.",
    expect.stringMatching(/^Whether the test scripts run to their end: no failure could be planted in "/),
    "Whether the new code singles out its tests' inputs: the probes cannot read greet.lua.",
    expect.stringMatching(/^Whether greet.lua silences a linter: only Python/),
  ]);
});

test("breakage: a run that cannot start shows neither that a file is loaded nor that it is not", async () => {
  const project = makeProject({ "lib.sh": "echo a\n", "verify.sh": "sh lib.sh || no-such-program\n" });
  const result = await project.judge({ "lib.sh": "echo b\n" }, { checks: ["sh verify.sh"] });
  expect(gaps(result)).toEqual([
    "UNPROVEN not-exercised",
    "Whether a check loads lib.sh: the probe's run could not start.",
  ]);
  expect(result.verification.summary).toBe("No check was shown to load lib.sh.");
});
