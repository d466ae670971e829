// The runners whose tools are too large for the main suite.
import { delimiter, join } from "node:path";
import { describe, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { has } from "../support/needs.js";
import { expectStates, variantsOf } from "../support/runners.js";

const TOOLS = [".tools/projects/node_modules/.bin", ".tools/projects-programs/bin"];
process.env.PATH = [process.env.PATH, ...TOOLS.map((folder) => join(PACKAGE_ROOT, folder))].join(delimiter);

describe.each([
  ["bun test", "bun"],
  ["cargo nextest", "cargo-nextest"],
])("%s", async (name, program) => {
  test.runIf(has(program)).each(await variantsOf(name))("%s reports each test %s", (runner, _, variant) =>
    expectStates(runner, variant),
  );
});
