// Each dimension makes a node:test project that is large in one way alone, and a right change to it.
const FILES_PER_FOLDER = 100;
const TESTS_PER_FILE = 500;
const SOURCES_PER_TEST_FILE = 249;

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const HEADER = 'import assert from "node:assert/strict";\nimport { test } from "node:test";\n';
const source = (n, more = "") => `export function add${n}(x) {\n  return x + ${n};\n}\n${more}`;
const pathOf = (n) => `src/part${Math.floor(n / FILES_PER_FOLDER)}/add${n}.js`;

const SMALL = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  "src/double.js": "export function double(x) {\n  return x + x;\n}\n",
  "test/double.test.js": `${HEADER}import { double } from "../src/double.js";\ntest("doubles", () => assert.equal(double(4), 8));\n`,
};
const SMALL_CHANGE = { "src/double.js": "export function double(x) {\n  return 2 * x;\n}\n" };

function suiteOf(file) {
  const tests = times(
    TESTS_PER_FILE,
    (n) => `test("case ${file}.${n}", () => assert.equal(double(${n}), ${2 * n}));\n`,
  );
  return `${HEADER}import { double } from "../src/double.js";\n${tests.join("")}`;
}

/** Sources, and for each batch of them a file of tests, to which the change adds one. */
function batches(size, isChanged) {
  const files = times(Math.ceil(size / (SOURCES_PER_TEST_FILE + 1)), (batch) => {
    const numbers = times(SOURCES_PER_TEST_FILE, (n) => batch * SOURCES_PER_TEST_FILE + n);
    const tests = [
      HEADER,
      ...numbers.map((n) => `import { add${n} } from "../${pathOf(n)}";\n`),
      ...numbers.map((n) => `test("adds ${n}", () => assert.equal(add${n}(1), ${n + 1}));\n`),
      isChanged ? `test("adds to nothing ${batch}", () => assert.equal(add${numbers[1]}(0), ${numbers[1]}));\n` : "",
    ];
    return [
      ...numbers.map((n) => [pathOf(n), source(n, isChanged ? `export const step${n} = ${n};\n` : "")]),
      [`test/batch${batch}.test.js`, tests.join("")],
    ];
  });
  return Object.fromEntries(files.flat());
}

export const DIMENSIONS = {
  files: {
    usual: 10_000,
    commands: ["verify", "scan"],
    base: (size) => ({ ...SMALL, ...Object.fromEntries(times(size, (n) => [pathOf(n), source(n)])) }),
    change: () => SMALL_CHANGE,
  },
  tests: {
    usual: 5_000,
    commands: ["verify"],
    base: (size) => ({
      ...SMALL,
      ...Object.fromEntries(times(Math.ceil(size / TESTS_PER_FILE), (n) => [`test/suite${n}.test.js`, suiteOf(n)])),
    }),
    change: () => SMALL_CHANGE,
  },
  diff: {
    usual: 500,
    commands: ["verify"],
    base: (size) => ({ ...SMALL, ...batches(size, false) }),
    change: (size) => batches(size, true),
  },
};
