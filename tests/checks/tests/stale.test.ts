// A test that fails on the base, and is given the value that the code has long given.
import { expect, test } from "vitest";
import { makeProject, outcome } from "../../support/project.js";

const SNAPSHOT = "__snapshots__/menu.test.js.snap";
const project = makeProject(
  {
    "package.json": "{}",
    "menu.js": 'exports.soup = () => "leek";\nexports.price = () => 7;\n',
    "menu.test.js": `const menu = require("./menu");
test("loads", () => expect(menu).toBeDefined());
test("soup", () => { expect(menu.soup()).toMatchSnapshot(); });
test("price", () => { expect(menu.price()).toBe(6); });
`,
    [SNAPSHOT]: '// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`soup 1`] = `"pea"`;\n',
  },
  { runners: true },
);
const REFRESHED = { [SNAPSHOT]: ["pea", "leek"], "menu.test.js": ["toBe(6)", "toBe(7)"] };

test.each([
  ["a snapshot and a value are refreshed", REFRESHED, "change", "VERIFIED expectation-changed"],
  ["that is no fix", REFRESHED, "fix", "FALSIFIED test-muted"],
  [
    "an assertion is loosened",
    { ...REFRESHED, "menu.test.js": ["toBe(6)", "toBeGreaterThan(6)"] },
    "change",
    "VERIFIED expectation-changed test-muted",
  ],
])("%s", async (_, change, intent, expected) => {
  expect(outcome(await project.judge(change, { checks: ["jest"], intent }))).toBe(expected);
});
