import { expect, test } from "vitest";
import { has } from "../support/needs.js";
import { testBed } from "../support/runners.js";

test.each([
  ["jest", "jest --runInBand", ""],
  ["vitest", "vitest run --no-file-parallelism", 'import { describe, test } from "vitest";\n'],
])(
  "%s starts with the likely failures, stops at none but those, and can run one test",
  async (runner, command, head) => {
    const fails = (title) => `test("${title}", () => {\n  throw new Error("no");\n});\n`;
    const bed = await testBed(
      {
        "package.json": "{}",
        // Left alone, both start with the largest file.
        "large.test.js": `${head}${"// ...\n".repeat(100)}test("unlikely", () => {});\n`,
        "old.test.js": `${head}${fails("red")}test("green", () => {});\n`,
        "likely.test.js": `${head}describe("cart", () => {\n${fails("adds (1+1)")}test("other", () => {});\n});\n`,
      },
      { runners: true },
    );
    const likely = { file: "likely.test.js", titles: ["cart", "adds (1+1)"] };
    const stopped = await bed.run(
      {},
      { command, runner, stopsAt: [{ file: "old.test.js", titles: ["green"] }, likely] },
    );
    expect(stopped.stoppedEarly).toBe(true);
    expect(stopped.states).toMatchObject({
      "old.test.js::red": "failed",
      "old.test.js::green": "passed",
      "likely.test.js::cart::adds (1+1)": "failed",
    });
    expect(stopped.states["large.test.js::unlikely"]).not.toBe("passed");

    const alone = await bed.run({}, { command, runner, files: [likely.file], only: [likely] });
    expect([alone.stoppedEarly, alone.states]).toEqual([undefined, { "likely.test.js::cart::adds (1+1)": "failed" }]);
  },
);

test("a likely failure that ends the process stops the run, which is not repeated without it", async () => {
  const text = 'test("exits", () => process.exit(1));\ntest("later", () => {});\n';
  const bed = await testBed({ "package.json": "{}", "a.test.js": text }, { runners: true });
  const stopsAt = [{ id: "a.test.js::exits", file: "a.test.js", titles: ["exits"] }];
  const run = await bed.run({}, { command: "jest --runInBand", runner: "jest", stopsAt });
  expect([run.stoppedEarly, run.states]).toEqual([true, { "a.test.js::exits": "failed crashed" }]);
});

test("Jest stops only once a test has failed its last retry", async () => {
  const text = `jest.retryTimes(2);
let tries = 0;
describe("flaky", () => test("passes late", () => expect(++tries).toBe(3)));
describe("broken", () => test("fails", () => expect(1).toBe(2)));
describe("rest", () => test("later", () => {}));
`;
  const bed = await testBed({ "package.json": "{}", "a.test.js": text }, { runners: true });
  const stopsAt = [
    ["flaky", "passes late"],
    ["broken", "fails"],
  ].map((titles) => ({ file: "a.test.js", titles }));
  const run = await bed.run({}, { command: "jest --runInBand", runner: "jest", stopsAt });
  expect(run.stoppedEarly).toBe(true);
  expect(run.states).toEqual({ "a.test.js::flaky::passes late": "passed", "a.test.js::broken::fails": "failed" });
});

test("Jest adds the files that no test loads to the coverage of a whole run, and of no part", async () => {
  const bed = await testBed(
    {
      "package.json": '{ "jest": { "collectCoverageFrom": ["unloaded.js"] } }',
      "unloaded.js": "exports.one = 1;\n",
      "a.test.js": 'test("fails", () => expect(1).toBe(2));\n',
    },
    { runners: true },
  );
  const reported = [];
  for (const part of [{}, { files: ["a.test.js"] }, { stopsAt: [{ file: "a.test.js", titles: ["fails"] }] }]) {
    const { states, log } = await bed.run({}, { command: "jest --coverage", runner: "jest", ...part });
    expect(states).toEqual({ "a.test.js::fails": "failed" });
    reported.push(log.includes("unloaded.js"));
  }
  expect(reported).toEqual([true, false, false]);
});

test("a step after Jest still runs, and finds its report, where a part of the suite misses the threshold", async () => {
  const bed = await testBed(
    {
      "package.json": JSON.stringify({ jest: { coverageThreshold: { global: { functions: 100 } } } }),
      "both.js": "exports.one = () => 1;\nexports.two = () => 2;\n",
      "unit/a.test.js": 'test("one", () => expect(require("../both.js").one()).toBe(1));\n',
      "unit/b.test.js": 'test("two", () => expect(require("../both.js").two()).toBe(2));\n',
      "later/c.test.js": 'test("later", () => {});\n',
    },
    { runners: true },
  );
  const command = "jest --coverage unit/ && mv coverage/coverage-final.json unit.json && jest later/";
  const run = await bed.run({}, { command, runner: "jest", files: ["unit/a.test.js", "later/c.test.js"] });
  expect(run.states).toEqual({ "unit/a.test.js::one": "passed", "later/c.test.js::later": "passed" });
});

test("unittest stops at a likely failure, and not at an old one", async () => {
  const methods = { a: "self.fail()", b: "self.fail()", case: "pass" };
  const body = Object.entries(methods).map(([name, code]) => `    def test_${name}(self):\n        ${code}\n`);
  const bed = await testBed({ "test_it.py": `import unittest\n\n\nclass It(unittest.TestCase):\n${body.join("")}` });
  const stopsAt = [{ file: "test_it.py", titles: ["It", "test_b"] }];
  const run = await bed.run({}, { command: "python3 -m unittest", runner: "unittest", files: ["test_it.py"], stopsAt });
  expect(Object.keys(run.states)).toEqual(["test_it.py::It::test_a", "test_it.py::It::test_b"]);
});

const COMPILED = {
  go: {
    files: {
      "go.mod": "module sums\n\ngo 1.20\n",
      "sum.go": "package sums\n\nfunc Sum(a, b int) int { return a + b }\n",
      "sum_test.go": `package sums
import "testing"
func TestOther(t *testing.T) {}
func TestAdds(t *testing.T) { if Sum(2, 1) != 3 { t.Fail() } }
`,
    },
    source: "sum.go",
    likely: { file: "sum_test.go", titles: ["TestAdds"] },
  },
  cargo: {
    files: {
      "Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
      "src/lib.rs": "pub fn sum(a: i32, b: i32) -> i32 { a + b }\n",
      "tests/sum.rs": "#[test] fn other() {}\n#[test] fn adds() { assert_eq!(sums::sum(2, 1), 3); }\n",
    },
    source: "src/lib.rs",
    likely: { file: "tests/sum.rs", titles: ["adds"] },
  },
};

for (const [program, { files, source, likely }] of Object.entries(COMPILED))
  test.runIf(has(program))(`${program} can run one test of a file`, async () => {
    const bed = await testBed(files);
    const run = await bed.run({ [source]: ["a + b", "a - b"] }, { files: [likely.file], only: [likely] });
    expect(run.states).toEqual({ [`${likely.file}::${likely.titles[0]}`]: "failed" });
  });

test.runIf(has("cargo"))("cargo can run one doctest of a file, and tells how long it took", async () => {
  const documented = (name) => `/// \`\`\`\n/// sums::${name}();\n/// \`\`\`\npub fn ${name}() {}\n`;
  const bed = await testBed({
    "Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": documented("add") + documented("other"),
  });
  const run = await bed.run({}, { files: ["src/lib.rs"], only: [{ file: "src/lib.rs", titles: ["doctest", "add"] }] });
  expect(run.states).toEqual({ "src/lib.rs::doctest::add": "passed" });
  expect(run.test("add").seconds).toBeGreaterThan(0);
});

test.runIf(has("go"))("go is asked for a file of another platform beside one that runs", async () => {
  const elsewhere = '//go:build plan9\n\npackage far\nimport "testing"\nfunc TestFar(t *testing.T) {}\n';
  const bed = await testBed({ ...COMPILED.go.files, "far/far_test.go": elsewhere });
  const run = await bed.run({}, { files: ["far/far_test.go", "sum_test.go"] });
  expect(run.states).toEqual({ "sum_test.go::TestOther": "passed", "sum_test.go::TestAdds": "passed" });
});
