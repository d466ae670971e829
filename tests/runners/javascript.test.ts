import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { testBed } from "../support/runners.js";

const manifest = (script) => ({ "package.json": JSON.stringify({ scripts: { test: script } }) });

describe("jest", () => {
  const files = {
    "sums.test.js": `describe("sums", () => {
  test("adds", () => expect(1 + 1).toBe(2));
  test("carries", () => {
    expect(9 + 1).toBe(11);
  });
  test.skip("later", () => {});
  test.failing("known", () => expect(1).toBe(2));
  test.each([1])("row %i", () => {});
});
describe("stored", () => {
  beforeAll(() => { throw new Error("no disk"); });
  test("reads", () => {});
});
`,
    "broken.test.js": 'require("./absent");\n',
    "retried.test.js": 'jest.retryTimes(1); let tries = 0;\ntest("settles", () => expect(++tries).toBe(2));\n',
  };

  test("reports each test, whatever the script says about bailing", async () => {
    const run = await (await testBed({ ...manifest("jest --bail"), ...files }, { runners: true })).run();
    expect(run.runner).toBe("jest");
    expect(run.states).toEqual({
      "sums.test.js::sums::adds": "passed",
      "sums.test.js::sums::carries": "failed",
      "sums.test.js::sums::later": "skipped",
      "sums.test.js::sums::known": "xfailed",
      "sums.test.js::sums::row 1": "passed",
      "sums.test.js::stored::reads": "failed in setup",
      "broken.test.js": "load failed",
      "retried.test.js::settles": "passed",
    });
    expect(run.test("carries")).toMatchObject({ line: 3, compared: ["10", "11"] });
    expect(run.test("carries").message).toContain("sums.test.js:4");
  });

  test.each(["jest -i", "jest -w 2 --no-cache"])(
    "%s runs the wanted files, and those behind an exit",
    async (script) => {
      const exits = 'test("leaves", () => process.exit(0));\ntest("stays", () => {});\n';
      const bed = await testBed({ ...manifest(script), ...files, "exits.test.js": exits }, { runners: true });
      expect((await bed.run({}, { files: ["exits.test.js", "retried.test.js"] })).states).toEqual({
        "exits.test.js::leaves": "failed crashed",
        "exits.test.js::stays": "passed",
        "retried.test.js::settles": "passed",
      });
    },
  );
});

describe("mocha", () => {
  const files = {
    "test/broken.js": 'describe("half", () => { it("declared", () => {}); throw new Error("no more"); });\n',
    "test/exits.mjs": 'it("leaves", () => process.exit(0));\nit("stays", () => {});\n',
    "test/sums.js": `const assert = require("node:assert");
describe("sums", () => {
  it("carries", () => {
    assert.strictEqual(9 + 1, 11);
  });
  it("adds", () => {});
  it("later");
});
describe("stored", () => {
  beforeEach(() => { throw new Error("no disk"); });
  it("reads", () => {});
  it("writes", () => {});
});
`,
  };

  test.each([
    ["mocha --bail", {}],
    ["mocha --no-warnings", { ".mocharc.json": '{ "parallel": true, "jobs": 2, "bail": true }' }],
  ])("%s reports each test", async (script, settings) => {
    const run = await (await testBed({ ...manifest(script), ...files, ...settings }, { runners: true })).run();
    expect(run.runner).toBe("mocha");
    expect(run.states).toEqual({
      "test/broken.js": "load failed",
      "test/exits.mjs::leaves": "failed crashed",
      "test/exits.mjs::stays": "passed",
      "test/sums.js::sums::carries": "failed",
      "test/sums.js::sums::adds": "passed",
      "test/sums.js::sums::later": "skipped",
      "test/sums.js::stored::reads": "failed in setup",
      "test/sums.js::stored::writes": "failed in setup",
    });
    expect(run.test("carries")).toMatchObject({ line: 3, compared: ["10", "11"] });
    expect(run.test("carries").message).toContain("sums.js:4");
  });

  test("runs only the wanted files", async () => {
    const bed = await testBed({ ...manifest("mocha"), ...files, "test/broken.js": "" }, { runners: true });
    const run = await bed.run({}, { files: ["test/sums.js"] });
    expect(new Set(run.tests.map(({ file }) => file))).toEqual(new Set(["test/sums.js"]));
  });
});

describe("node:test", () => {
  const files = {
    "test/sums.test.mjs": `import assert from "node:assert/strict";
import { describe, test } from "node:test";
describe("sums", () => {
  test("carries", () => {
    assert.equal(9 + 1, 11);
  });
  test("later", { todo: true }, () => assert.fail());
});
test("rows", async (t) => {
  await t.test("one", () => {});
  await t.test("two", () => assert.fail());
});
`,
    "test/broken.test.mjs": 'import "node:test";\nimport "./absent.mjs";\n',
    "test/exits.test.mjs": 'import test from "node:test";\nprocess.exit(0);\ntest("never", () => {});\n',
    "test/plain.test.mjs": 'import assert from "node:assert";\nassert.ok(true);\n',
  };

  test.each(["node --test", "node --test --test-reporter=spec"])("%s reports each test", async (script) => {
    const bed = await testBed({ ...manifest(script), ...files });
    const run = await bed.run();
    expect(run.states).toEqual({
      "test/broken.test.mjs": "load failed",
      "test/plain.test.mjs": "script passed",
      "test/sums.test.mjs::sums::carries": "failed",
      "test/sums.test.mjs::sums::later": "skipped",
      "test/sums.test.mjs::rows": "passed",
      "test/sums.test.mjs::rows::one": "passed",
      "test/sums.test.mjs::rows::two": "failed",
    });
    expect(run.test("carries")).toMatchObject({ line: 4, compared: ["10", "11"] });
    expect(run.test("test/broken.test.mjs").message).toContain("absent.mjs");
    expect((await bed.run({}, { files: ["test/plain.test.mjs"] })).states).toEqual({
      "test/plain.test.mjs": "script passed",
    });
  });
});

test.each([
  ["3", ".tools/runners/node_modules"],
  ["4", "node_modules"],
])("Vitest %s reports each test", async (_, modules) => {
  const bed = await testBed({
    ...manifest("vitest --bail 1"),
    "broken.test.mjs": 'import "./absent.mjs";\n',
    "sums.test.mjs": `import { beforeAll, describe, expect, test } from "vitest";
test("carries", () => {
  expect(9 + 1).toBe(11);
});
test("adds", () => {});
test("spells", () => expect("10").toEqual("it's"));
test.fails("known", () => expect(1).toBe(2));
test.skip("later", () => {});
describe("stored", () => {
  beforeAll(() => { throw new Error("no disk"); });
  test("reads", () => {});
});
`,
  });
  symlinkSync(join(PACKAGE_ROOT, modules), join(bed.root, "node_modules"));
  const run = await bed.run();
  expect(run.states).toEqual({
    "broken.test.mjs": "load failed",
    "sums.test.mjs::carries": "failed",
    "sums.test.mjs::adds": "passed",
    "sums.test.mjs::spells": "failed",
    "sums.test.mjs::known": "xfailed",
    "sums.test.mjs::later": "skipped",
    "sums.test.mjs::stored::reads": "failed in setup",
  });
  expect(run.test("carries")).toMatchObject({ line: 2, compared: ["10", "11"] });
  expect(run.test("carries").message).toContain("sums.test.mjs:3");
  expect(run.test("spells").compared).toEqual(['"10"', `"it's"`]);
});
