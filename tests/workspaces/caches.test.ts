// Each cache is warm, and never answers for one tree with another's code.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withLaterDates } from "../../src/workspaces/check-out.js";
import { syncFolder } from "../../src/workspaces/sync-folder.js";
import { has } from "../support/needs.js";
import { fingerprintOf, scratchFolder } from "../support/project.js";
import { testBed } from "../support/runners.js";

const statusOf = (run) => run.tests.map(({ status }) => status).join();

test("a file that is written again within its second gets a later one", async () => {
  const root = scratchFolder();
  const write = () => writeFileSync(join(root, "a.py"), "");
  const seconds = [];
  for (let count = 0; count < 3; count++) {
    await withLaterDates(root, ["a.py"], write);
    seconds.push(Math.floor(statSync(join(root, "a.py")).mtimeMs / 1000));
  }
  expect(new Set(seconds).size).toBe(3);
  expect(seconds).toEqual(seconds.toSorted((a, b) => a - b));
});

test("Python's bytecode lasts for as long as its source does", async () => {
  const bed = await testBed({
    "rate.py": "RATE = 1\n",
    "steady.py": "",
    "old/__init__.py": "",
    "check.py":
      'import glob\nprint(sorted(glob.glob("__pycache__/*")))\nimport old, rate, steady\nassert rate.RATE == 1\n',
  });
  const run = (edits) => bed.run(edits, { command: "python3 check.py" });
  expect(statusOf(await run())).toBe("passed");
  const edited = await run({ "rate.py": "RATE = 2\n" });
  expect([statusOf(edited), edited.log.match(/\w+(?=\.cpython)/g)]).toEqual(["failed", ["steady"]]);
  expect((await run({ "old/__init__.py": null })).log).toContain("No module named 'old'");
});

test.runIf(has("python3"))("a copied package's bytecode lasts until its source is replaced or removed", () => {
  const [original, copy] = [scratchFolder(), scratchFolder()];
  const install = (rate) => {
    mkdirSync(join(original, "rates"), { recursive: true });
    writeFileSync(join(original, "rates/tax.py"), `RATE = ${rate}\n`);
    utimesSync(join(original, "rates/tax.py"), 1e9, 1e9);
  };
  const run = (keepsBytecode = true) => {
    syncFolder(original, copy, { source: original, installedAt: original, seenAt: copy, keepsBytecode });
    const script = 'import glob; print(len(glob.glob("*/__pycache__/*"))); import rates.tax; print(rates.tax.RATE)';
    const printed = execFileSync("python3", ["-Ec", script], { cwd: copy, encoding: "utf8", stdio: "pipe" });
    const [compiledBefore, rate] = printed.split("\n").map(Number);
    return { compiledBefore, rate };
  };
  install(1);
  expect(run()).toEqual({ compiledBefore: 0, rate: 1 });
  expect(run()).toEqual({ compiledBefore: 1, rate: 1 });
  expect(run(false)).toEqual({ compiledBefore: 0, rate: 1 });
  install(2);
  expect(run()).toEqual({ compiledBefore: 0, rate: 2 });
  rmSync(join(original, "rates"), { recursive: true });
  expect(run).toThrow("No module named 'rates'");
});

test("Jest transforms a file again when its text, a plugin or the plugin's data changes, and only then", async () => {
  const bed = await testBed(
    {
      "package.json": JSON.stringify({
        scripts: { test: "jest" },
        jest: { transform: { "rate\\.js$": "./src/inline.js" } },
      }),
      "src/inline.js": `const { readFileSync } = require("fs");
exports.process = (text) => (process.stdout.write("transforming\\n"), { code: text.replace("RATE", readFileSync("rate.txt")) });\n`,
      "rate.txt": "1",
      "src/rate.js": "module.exports = RATE;\n",
      "src/other.js": "",
      "src/rate.test.js": 'test("rate", () => expect(require("./rate")).toBe(1));\n',
    },
    { runners: true },
  );
  const run = async (edits, options) =>
    bed.run(edits, options).then((ran) => [statusOf(ran), ran.log.includes("transforming")]);
  expect(await run()).toEqual(["passed", true]);
  expect(await run({ "src/other.js": "// Edited.\n" }, { files: ["src/rate.test.js"] })).toEqual(["passed", false]);
  expect(await run({ "src/inline.js": ['rate.txt"))', 'rate.txt") + 0)'] })).toEqual(["failed", true]);
  expect(await run()).toEqual(["passed", true]);
  expect(await run({ "rate.txt": "2" })).toEqual(["failed", true]);
});

test.runIf(has("go"))("Go starts from a copy of the user's cache", async () => {
  const bed = await testBed({
    "go.mod": "module sums\n\ngo 1.20\n",
    "sum.go": "package sums\n\nfunc Sum(a, b int) int { return a + b }\n",
    "sum_test.go":
      'package sums\n\nimport "testing"\n\nfunc TestSum(t *testing.T) {\n\tif Sum(2, 1) != 3 {\n\t\tt.Fail()\n\t}\n}\n',
  });
  const first = await bed.run({}, { command: "go test -x ./..." });
  expect(statusOf(first)).toBe("passed");
  expect(first.log.match(/(?<=\/compile .* -p )(sums|testing)\b/g)).toEqual(["sums"]);
  expect(statusOf(await bed.run({ "sum.go": ["a + b", "a - b"] }))).toBe("failed");
});

describe.runIf(has("cargo"))("Cargo starts from a copy of the user's build", () => {
  /** Their build is of other code than the commit's. */
  async function built() {
    const bed = await testBed({
      "Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
      "src/lib.rs": "#[test] fn adds() { assert_eq!(1 + 1, 3); }\n",
    });
    bed.write({ "src/lib.rs": ["3", "2"] });
    execFileSync("cargo", ["test", "--quiet"], { cwd: bed.root, env: bed.env, stdio: "ignore" });
    bed.write({ "target/debug/theirs": "" });
    bed.git("checkout", "src");
    const run = () => bed.run({}, { command: 'cargo test; ls "$CARGO_TARGET_DIR/debug"' });
    return { ...bed, run };
  }

  test("and builds the project's own crates again", async () => {
    const bed = await built();
    const before = fingerprintOf(join(bed.root, "target"));
    const run = await bed.run();
    expect([statusOf(run), run.log.includes("theirs")]).toEqual(["failed", true]);
    expect(fingerprintOf(join(bed.root, "target"))).toEqual(before);
  });

  test("unless a file of it is dated in the future", async () => {
    const bed = await built();
    utimesSync(join(bed.root, "target/debug/theirs"), new Date(), new Date(Date.now() + 3_600_000));
    expect((await bed.run()).log).not.toContain("theirs");
  });
});
