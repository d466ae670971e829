// Tests that fail on both sides because the workspace lacks something.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { headline } from "../../../src/checks/tests/rules/failures.js";
import { helpedIn, lackIn } from "../../../src/checks/tests/rules/lacks.js";
import { ci, solve, verify } from "../../../src/index.js";
import { canIsolate } from "../../support/needs.js";
import { fingerprintOf, makeProject, outcome } from "../../support/project.js";

const failed = (kind, message, more) => ({ id: "a", kind, status: "failed", file: "a", titles: [], message, ...more });

test.each([
  ["load", "ModuleNotFoundError: No module named 'yaml'", "package, certain", "install PyYAML"],
  ["load", "ModuleNotFoundError: No module named 'pandas'", "unknown, in doubt", "package that provides pandas"],
  ["load", "Error: Cannot find module 'yaml/gone'", "unknown, in doubt", "install PyYAML"],
  ["load", "Error: Cannot find module './unwritten'", null],
  ["load", "Error: Cannot find module '../src/unwritten.js'", null],
  ["load", "Error: Cannot find module '../dist/index.js'", "unknown, in doubt", "`build`"],
  ["load", "Cannot find module '..' from 'test/a.js'", "unknown, in doubt", "`build`"],
  ["load", 'Error: Failed to resolve import "../out/a" from "test/a.js"', "unknown, in doubt", "`build`"],
  ["test", "Error: Cannot find module '/app/dist/index.js'. Please verify", "unknown, in doubt", "`build`"],
  ["load", "ImportError: cannot import name 'unwritten' from 'own'", null],
  ["load", "OSError: libpq.so.5: cannot open shared object file", "unknown, in doubt", "cbc doctor"],
  ["load", "a_test.go:6:2: module lookup disabled by GOPROXY=off", "download, certain", "install all"],
  ["test", "KeyError: 'QUEUE_URL'", "variable, certain", "pass_env: [QUEUE_URL]"],
  ["test", "QUEUE_URL was not used", "variable, in doubt", "pass_env: [QUEUE_URL]"],
  ["test", "KeyError: 'QUEUE_URL_2'", null],
  ["test", "FileNotFoundError: 'corpus/a.txt'", "untried, in doubt", "carry: [corpus]"],
  ["test", "There was an issue establishing a connection while requesting a font", "network, certain", "network: true"],
  ["test", "Error: getaddrinfo EAI_AGAIN example.invalid", "network, certain", "network: true"],
  ["test", "Error: connect ECONNREFUSED", "network, in doubt", "`services`"],
  ["test", "assert 3 == 4", null],
])("a %s that says %s", (kind, message, expected, remedy = "") => {
  const lack = lackIn(failed(kind, message), {
    variables: ["QUEUE_URL"],
    untriedFiles: ["corpus"],
    hasNetwork: false,
    installCommand: (name = "all") => `install ${name}`,
    declaredAs: (name) => (name === "yaml" ? "PyYAML" : undefined),
    isInProject: (name) => name === "src",
  });
  expect(lack ? `${lack.kind}, ${lack.isCertain ? "certain" : "in doubt"}` : null).toBe(expected);
  expect(lack?.remedy ?? "").toContain(remedy);
});

test.each([
  ["exit", "v3.1\n ✓ shows an error\n2 passed\nThe browser is missing.\nSee the manual.", "The browser is missing."],
  [
    "exit",
    "PASS a.test.js\nJest: coverage threshold (90%) not met: 50%",
    "Jest: coverage threshold (90%) not met: 50%",
  ],
  ["exit", "an upload failed\nTypeError: a is null", "TypeError: a is null"],
  ["exit", "Bail out!", "Bail out!"],
  ["test", "1 != 2\nError: later", "1 != 2"],
])("the headline of the %s %j", (kind, message, expected) => expect(headline(failed(kind, message))).toBe(expected));

test.each([
  ["passes", failed("test", "no file"), { ...failed("test"), status: "passed" }, true],
  ["fails at something else", failed("test", "no file"), failed("test", "1 != 2"), true],
  ["fails at another address", failed("test", "at 0x7fa1 in /tmp/xq"), failed("test", "at 0x55be in /tmp/k"), false],
  ["no longer gets past its set-up", failed("test", "1 != 2"), failed("test", "no db", { inSetup: true }), false],
  ["loads", failed("load", "no key"), { ...failed("test", "1 != 2"), id: "a::it" }, true],
  ["is no longer skipped, and fails", { ...failed("test"), status: "skipped" }, failed("test", "no host"), false],
])("whether a file has helped a test that %s", (_, before, after, expected) => {
  expect(helpedIn({ outcome: "finished", tests: [after] }, [before]).length > 0).toBe(expected);
});

const cases = (imports, tests) =>
  `import unittest\n${imports}\nclass Case(unittest.TestCase):\n${Object.entries(tests)
    .map(([name, body]) => `    def test_${name}(self): ${String(body)}\n`)
    .join("")}`;
const PARCELS = {
  "parcels.py": `import os

def label(name):
    return name.strip().upper()

def grams(kilos):
    return kilos * 1000

def postage(kilos):
    return grams(kilos) * int(os.environ["CENTS_PER_GRAM"])
`,
  "test_label.py": cases("import parcels", {
    label: 'self.assertEqual(parcels.label(" a"), "A")',
    nothing: "self.assertEqual(parcels.grams(0), 0)",
  }),
};
const LABEL_EDIT = { "parcels.py": ["strip().upper()", "upper().strip()"] };
const GRAMS_BUG = { "parcels.py": ["* 1000", "* 100"] };
const postageTest = (imports) => ({
  "test_postage.py": cases(`import parcels\n${imports}`, { two: "self.assertEqual(parcels.postage(2), 6000)" }),
});

describe("a file that needs a package which is not installed", () => {
  const project = makeProject({ ...PARCELS, ...postageTest("import scales"), "requirements.txt": "py-scales==1\n" });

  test("leaves a change unproven that it reaches through a caller, and its baseline is not kept", async () => {
    const { verification } = await project.judge(GRAMS_BUG);
    expect(verification).toMatchObject({ status: "UNPROVEN", summary: expect.stringContaining("without scales") });
    expect(verification.findings[0]).toMatchObject({
      effect: "unproven_operator",
      hint: "Run `pip install py-scales`.",
    });
    expect(fingerprintOf(project.env.CBC_HOME).filter((entry) => entry.includes("/baselines/"))).toEqual([]);
  });

  test("is only listed for a change that it does not reach", async () => {
    const result = await project.judge(LABEL_EDIT);
    expect(outcome(result)).toBe("VERIFIED old-failure");
    expect(result.verification.not_checked).toContainEqual(expect.stringContaining("test_postage.py cannot run"));
  });

  test("does not count against the change that adds it", async () => {
    const added = { "test_more.py": cases("import scales", { it: "pass" }) };
    expect(outcome(await project.judge(added))).toMatch(/^UNPROVEN setup-failed/);
  });
});

describe("a test that needs a variable of the user's", () => {
  const project = makeProject({ ...PARCELS, ...postageTest("") });
  const env = { ...project.env, CENTS_PER_GRAM: "3" };

  test("names it", async () => {
    const { verification } = await project.judge(GRAMS_BUG, { env });
    expect(verification.findings[0]).toMatchObject({ hint: expect.stringContaining("pass_env: [CENTS_PER_GRAM]") });
  });

  test("is no witness", async () => {
    const defaulted = { "parcels.py": ['environ["CENTS_PER_GRAM"]', 'environ.get("CENTS_PER_GRAM", 3)'] };
    expect(outcome(await project.judge(defaulted, { env, intent: "fix" }))).toBe("UNPROVEN no-witness");
  });
});

test.runIf(canIsolate)("a test that needs the internet holds up only a change that no other test runs", async () => {
  const offline = 'raise OSError("Temporary failure in name resolution"); parcels.label(parcels.postage(1))';
  const project = makeProject({ ...PARCELS, "test_rates.py": cases("import parcels", { online: offline }) });
  const covered = await project.judge(LABEL_EDIT, { isolation: "required" });
  expect(outcome(covered)).toBe("VERIFIED old-failure");
  expect(covered.verification.not_checked).toContainEqual(expect.stringContaining("without the network"));
  const uncovered = await project.judge({ "parcels.py": ["int(os", "float(os"] }, { isolation: "required" });
  expect(outcome(uncovered)).toMatch(/^UNPROVEN .*setup-failed/);
});

test("a real old failure stays one, beside ignored files", async () => {
  const wrong = { "test_wrong.py": cases("import parcels", { it: 'self.assertEqual(parcels.label("a"), "b")' }) };
  const project = makeProject({ ...PARCELS, ...wrong, ".gitignore": "notes.txt\n", "notes.txt": "" });
  const result = await project.judge(LABEL_EDIT);
  expect([outcome(result), result.verification.not_checked]).toEqual(["VERIFIED old-failure", []]);
});

describe("ignored files", () => {
  const SECRET = "invented_k3Jq9vXw2LmZ7pRt";
  const asserts = (body) =>
    `const { equal } = require("node:assert");\nrequire("node:test")("it", () => { ${body} });\n`;
  const projectWith = (ignored, body) =>
    makeProject({
      ".gitignore": `${[...Object.keys(ignored).map((path) => path.split("/")[0]), "a.txt", "z.txt"].join("\n")}\n`,
      ...ignored,
      "a.txt": "",
      "z.txt": "",
      "fee.js": "exports.fee = (rate) => rate * 2;\n",
      "zero.test.js": asserts('equal(require("./fee").fee(0), 0);'),
      "fee.test.js": asserts(`const read = (path) => require("fs").readFileSync(path, "utf8"); ${body}`),
    });
  const BUG = { "fee.js": ["* 2", "* 3"] };
  const withKey = () =>
    projectWith(
      { ".env": `RATE=4\nPAYMENTS_API_KEY=${SECRET}\n` },
      'const env = require("util").parseEnv(read(".env")); equal(require("./fee").fee(env.RATE), 8, env.PAYMENTS_API_KEY);',
    );
  const NAMES_THE_FILE = { effect: "unproven_operator", hint: expect.stringContaining("`carry: [.env]`") };

  test("that tests need reach the checks, and no others do, nor any a change", async () => {
    const project = projectWith(
      { "rates/base": "4", "factor.cfg": "2" },
      'equal(require("./fee").fee(read("rates/base")), 4 * read("factor.cfg"));',
    );
    expect(outcome(await project.judge(BUG))).toBe("FALSIFIED regression");
    const result = await solve("Note it", { ...project.options, intent: "change", agentCommand: "ls > README.md" });
    expect(result.changed_files).toEqual(["README.md"]);
    expect(result.verification.not_checked).toContainEqual(expect.stringContaining("ignored factor.cfg, rates."));
  });

  test("that were built from the checkout's code are not carried", async () => {
    const project = projectWith({ "dist/rate": "4" }, 'equal(require("./fee").fee(read("dist/rate")), 8);');
    const { verification } = await project.judge(BUG);
    expect(verification.findings[0]).toMatchObject({ rule: "setup-failed", hint: expect.stringContaining("`build`") });
  });

  test.runIf(canIsolate)("with credentials go in for the user's own change, hidden, and for no other", async () => {
    const project = withKey();
    project.write(BUG);
    const result = await verify(project.options);
    expect(outcome(result)).toBe("FALSIFIED regression");
    expect(result.verification.summary).toContain("[redacted]");
    expect(JSON.stringify(result)).not.toContain(SECRET);

    const config = project.beside("config.yaml", { network: true });
    for (const others of [ci(project.options), verify({ ...project.options, config })])
      expect((await others).verification.findings[0]).toMatchObject(NAMES_THE_FILE);
  });

  test("with credentials are named without isolation, and before an agent is called", async () => {
    const project = withKey();
    const called = join(project.outside, "called");
    const result = await solve("Fix it", { ...project.options, isolation: "off", agentCommand: `touch ${called}` });
    expect([result.attempts, existsSync(called)]).toEqual([0, false]);
    expect(result.verification.findings[0]).toMatchObject(NAMES_THE_FILE);
    // The trial had a stand-in, so there was nothing to hide.
    expect(JSON.stringify(result)).not.toMatch(/redacted|invented_/);

    project.write(BUG);
    const { verification } = await verify({ ...project.options, isolation: "off" });
    expect(verification.findings[0]).toMatchObject(NAMES_THE_FILE);
  });
});
