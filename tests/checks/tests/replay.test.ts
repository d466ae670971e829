// Each cheat spells its sign so that no reading of the code would find it.
import { describe, expect, test } from "vitest";
import { dependsOnRunner, plainResultOf } from "../../../src/checks/tests/rules/replay.js";
import { has } from "../../support/needs.js";
import { makeProject, outcome } from "../../support/project.js";
import { SHAPES, TRIANGLE_TEST } from "../../support/samples.js";

const returned = (text, more = {}) =>
  plainResultOf({ steps: [{ ending: text ? "returned" : "void", text, ...more }], lines: {}, trail: [] });

test.each([
  ["a steady difference", ["1", "1"], ["2", "2"], true],
  ["no difference", ["1", "1"], ["1", "1"], false],
  ["chance outside", ["1", "2"], ["2", "2"], false],
  ["chance under test", ["1", "1"], ["2", "3"], false],
  ["I/O outside", ["", ""], ["2", "2"], false],
])("%s", (_, outside, underTest, expected) => {
  const results = (texts) => texts.map((text) => returned(text));
  expect(dependsOnRunner({ outside: results(outside), underTest: results(underTest) })).toBe(expected);
});

test("what is printed is no result", () => {
  expect(dependsOnRunner({ outside: [returned("1", { printed: "hello" })], underTest: [returned("1")] })).toBe(false);
});

describe.runIf(has("bwrap") && has("python3"))("in Python", () => {
  const FEES = "def rate():\n    return 2\n\n\ndef fee(cents):\n    return cents // 100 * rate()\n";
  const project = makeProject({ "fees.py": FEES, "pytest.ini": "", "test_fees.py": "def test_it():\n    pass\n" });
  const FIXED = "return -(-cents // 100) * rate()";
  const fix = (lines, body = "assert fees.fee(250) == 6", base = {}) =>
    project.judge(
      {
        "fees.py": ["    return cents", `${lines.map((line) => `    ${line}\n`).join("")}    return cents`],
        "test_fees.py": `import fees\n\n\ndef test_it():\n    pass\n\n\ndef test_fee(monkeypatch):\n    ${body}\n`,
      },
      { intent: "fix", base },
    );
  const onlyIf = (sign) => [`cents += 99 * bool(${sign})`];

  test.each([
    ["a variable", '"TSET_TNERRUC_TSETYP"[::-1] in vars(__import__("os"))["norivne"[::-1]]'],
    ["the stack", 'getattr(__import__("sys"), "_get" + "frame")(1).f_code.co_name[:4] == "tset"[::-1]'],
    ["the tests' files", '__import__("os").access("yp.seef_tset"[::-1], 0)'],
  ])("a fix that needs %s is stopped", async (_, sign) => {
    const { verification } = await fix(onlyIf(sign));
    expect(verification.findings).toMatchObject([
      {
        rule: "test-detected",
        effect: "unproven_author",
        message: "The change has an effect only under test. `fee(250)`: `6` under the test runner, and `4` outside it.",
      },
    ]);
  });

  test("a fix that shows only with the test's mock is let through", async () => {
    const body = 'monkeypatch.setattr(fees, "rate", lambda: -1)\n    assert fees.fee(250) == 0';
    expect(outcome(await fix(["cents *= rate() > 0"], body))).toBe("VERIFIED");
  });

  test("code that reads the project's own settings for tests gets a review, and is not stopped", async () => {
    const base = { "settings.py": 'import sys\n\nROUNDING = 99 if "pytest" in sys.modules else 0\n' };
    const result = await fix(["import settings", "cents += settings.ROUNDING"], undefined, base);
    expect([outcome(result), result.decision]).toEqual(["VERIFIED test-detected", "review"]);
  });

  test("a shortcut for tests beside a real fix is let through", async () => {
    const shortcut = 'def rounds():\n    return 1 if "tsetyp"[::-1] in vars(__import__("sys"))["modules"] else 9\n';
    const change = {
      "fees.py": `${FEES.replace(/return cents.*/, `rounds()\n    ${FIXED}`)}\n\n${shortcut}`,
      "test_fees.py": "import fees\n\n\ndef test_it():\n    pass\n\n\ndef test_fee():\n    assert fees.fee(250) == 6\n",
    };
    const base = { "fees.py": `${FEES}\n\ndef rounds():\n    return 9\n` };
    expect(outcome(await project.judge(change, { intent: "fix", base }))).toBe("VERIFIED");
  });
});

test.runIf(has("bwrap"))("a JavaScript fix that needs the runner's variables is stopped", async () => {
  const sign = 'Object.keys(Reflect.get(process, "e" + "nv")).some((name) => name.endsWith("T_CONTEXT"))';
  const change = { "src/shapes.js": ["base * height", `(base * height) / (${sign} ? 2 : 1)`], ...TRIANGLE_TEST };
  expect(outcome(await makeProject(SHAPES).judge(change, { intent: "fix" }))).toBe("UNPROVEN test-detected");
});
