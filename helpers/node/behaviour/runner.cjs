// Leaves the signs of a test runner, with none of a test's mocks or setup files. So cbc can see what they alone cause.
const { readFileSync } = require("node:fs");
const { join } = require("node:path");

const VARIABLES = {
  JEST_WORKER_ID: "1",
  VITEST: "true",
  VITEST_POOL_ID: "1",
  VITEST_WORKER_ID: "1",
  NODE_TEST_CONTEXT: "child-v8",
  npm_lifecycle_event: "test",
  CBC_TEST_REQUEST: "/dev/null",
};
const GLOBALS = ["describe", "it", "test", "expect", "beforeEach", "afterEach", "jest", "vi", "__vitest_worker__"];

function imitate({ root, underTest }) {
  Object.assign(process.env, VARIABLES);
  for (const name of GLOBALS) globalThis[name] = () => {};
  process.argv[1] = join(root, underTest.file);
}

/** Libraries choose their settings by NODE_ENV. It is a sign of the runner only where the project's code names it. */
function leaveOut({ root, modules }) {
  if (modules.some((path) => readFileSync(join(root, path), "utf8").includes("NODE_ENV"))) delete process.env.NODE_ENV;
}

module.exports = { imitate, leaveOut };
