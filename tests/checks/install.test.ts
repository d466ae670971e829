import { expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { makeProject, outcome } from "../support/project.js";

const needing = (unit) => JSON.stringify({ dependencies: { unit } });

test.each([
  ["a page", { "docs/guide.md": "New\n" }, "VERIFIED old-failure"],
  ["a page that code reads", { "mail/welcome.md": "New\n" }, "UNPROVEN setup-failed document-in-use old-failure"],
  ["a page and data", { "docs/guide.md": "New\n", "sizes.json": "[2]" }, "UNPROVEN setup-failed old-failure"],
])("a change to %s, where a test fails for want of the tree's own packages", async (_, change, expected) => {
  const project = makeProject({
    "package.json": needing("1.0.0"),
    "node_modules/unit/package.json": '{ "version": "1.0.0" }',
    "node_modules/unit/index.js": "module.exports = 1;",
    "mail.js": 'exports.welcome = () => require("fs").readFileSync("mail/welcome.md", "utf8");\n',
    "mail/welcome.md": "Old\n",
    "unit.test.js": `require("node:test")("unit", () => require("node:assert").equal(require("unit"), 2));
require("node:test")("mail", () => require("node:assert").ok(require("./mail").welcome()));`,
  });
  const [base, head] = [project.commit({ "package.json": needing("2.0.0") }), project.commit(change)];
  project.git("checkout", "--quiet", `${base}^`);
  const run = await verify({ ...project.options, base, head, isolation: "off" });
  expect(outcome(run)).toBe(expected);
  expect(run.verification.not_checked).toContainEqual(expect.stringContaining("unit could not be installed"));
});

test("each folder whose packages could not be installed is named", async () => {
  const inEach = (name, text) => Object.fromEntries(["a", "b"].map((folder) => [`${folder}/${name}`, text(folder)]));
  const needingOwn = (version) =>
    inEach("package.json", (name) => JSON.stringify({ dependencies: { [name]: version } }));
  const project = makeProject({
    ...needingOwn("1.0.0"),
    ...inEach("node_modules/other/package.json", () => "{}"),
    "a/a.test.js": 'require("node:test")("runs", () => {});',
    "cbc.yaml": "checks: node --test\n",
  });
  const [base, head] = [project.commit(needingOwn("2.0.0")), project.commit({ "README.md": "New\n" })];
  project.git("checkout", "--quiet", `${base}^`);
  const { verification } = await verify({ ...project.options, base, head, isolation: "off" });
  expect(verification.not_checked.flatMap((gap) => /(\w+) could not be installed/.exec(gap)?.[1] ?? [])).toEqual([
    "a",
    "b",
  ]);
});
