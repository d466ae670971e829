import { describe, expect, test } from "vitest";
import { applied, diffOf, spreadOverLines, withTripwires } from "../../src/checks/mutation/rules/mutant.js";
import { mutantsIn } from "../../src/languages/syntax/mutants.js";
import { has } from "../support/needs.js";
import { makeProject, outcome } from "../support/project.js";
import { languageFor, syntaxOf } from "../support/syntax.js";

const mutantsOf = (grammar, text, lines) =>
  syntaxOf(grammar, text).then((root) => mutantsIn(root, languageFor(grammar).mutants, new Set(lines)));

test.each([
  [
    "python",
    "def f(a):\n    if a not in b or a <= 2:\n        return a\n",
    [2],
    [
      "if a not in b and a <= 2:",
      "if a in b or a <= 2:",
      "if a not in b or a < 2:",
      "if not (a not in b or a <= 2):",
      "if a not in b or a <= 3:",
    ],
  ],
  [
    "typescript",
    "function f(a: 1) {\n  save(a, true);\n  return Math.min(a, b);\n}",
    [1, 2, 3],
    ["save(a, false);", "undefined;", "return Math.max(a, b);", "return undefined;"],
  ],
  ["python", "def f(a):\n    logger.info(a + 1)\n    raise E(a + 1)\n", [2, 3], []],
])("the mutants of %s %j touch only the changed lines, and still parse", async (grammar, text, lines, expected) => {
  const mutants = await mutantsOf(grammar, text, lines);
  expect(mutants.map((mutant) => diffOf(text, mutant).after)).toEqual(expected);
  for (const variant of [
    ...mutants.map((mutant) => applied(text, mutant)),
    withTripwires(text, mutants, languageFor(grammar).mutants.tripwire),
  ])
    expect(await syntaxOf(grammar, variant).then((root) => root.tree.hasError)).toBe(false);
});

test("every line gets a mutant before any gets its second", async () => {
  const mutants = await mutantsOf("javascript", "x = a + b + c;\ny = a + b;\n", [1, 2]);
  expect(spreadOverLines(mutants).map(({ line }) => line)).toEqual([1, 2, 1]);
});

describe("mutation of the changed lines", () => {
  const suite = (body) => `const assert = require("node:assert");\nrequire("node:test")("it", () => { ${body} });\n`;
  const project = makeProject({
    "package.json": '{ "scripts": { "test": "node --test" } }\n',
    "age.js": "exports.isAdult = (age) => !(age < 18);\n",
    "test/age.test.js": suite('const { isAdult } = require("../age"); assert(isAdult(19)); assert(!isAdult(3));'),
    "test/other.test.js": suite("assert.equal(1 + 1, 2);"),
  });
  const REWRITTEN = { "age.js": ["!(age < 18)", "age >= 18"] };
  const STRICT = { "cbc.yaml": "policy: { min_mutation_score: 100 }\n" };

  test("shows each survivor, and runs only the tests that reach it", async () => {
    const events = [];
    const result = await project.judge(REWRITTEN, { mutation: true, onEvent: (event) => events.push(event) });
    expect(outcome(result)).toBe("VERIFIED mutant-survived");
    expect(result.verification.findings.map(({ detail }) => detail.split("\n+ ")[1])).toEqual([
      "exports.isAdult = (age) => age > 18;",
      "exports.isAdult = (age) => age >= 19;",
    ]);
    const runs = events.filter(({ type, purpose }) => type === "check_finished" && purpose.startsWith("mutant"));
    expect(runs.map(({ tests }) => tests.passed)).toEqual([1, 1]);
  });

  test("falsifies below the policy's threshold, until a test pins the boundary", async () => {
    expect(outcome(await project.judge(REWRITTEN, { base: STRICT }))).toBe("FALSIFIED mutant-survived");
    const base = { ...STRICT, "test/age.test.js": ["isAdult(19)", "isAdult(18)"] };
    expect(outcome(await project.judge(REWRITTEN, { base }))).toBe("VERIFIED");
  });

  test.runIf(has("pytest"))("says what its budget left out", async () => {
    const python = makeProject({
      "cbc.yaml": "mutation: true\nmutation_seconds: 0.001\n",
      "age.py": "def is_adult(age):\n    return not age < 18\n",
      "test_age.py": "from age import is_adult\n\ndef test_adult():\n    assert is_adult(30)\n",
    });
    const result = await python.judge({ "age.py": ["not age < 18", "age >= 18"] });
    expect(outcome(result)).toBe("VERIFIED mutant-survived");
    expect(result.verification.not_checked.join()).toContain("2 of 3 mutants");
  });
});
