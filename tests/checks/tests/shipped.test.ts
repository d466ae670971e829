import { expect, test } from "vitest";
import { makeProject, outcome } from "../../support/project.js";
import { SHAPES, TRIANGLE_FIX, TRIANGLE_TEST } from "../../support/samples.js";

const shapes = makeProject(SHAPES);
const CRASHES = 'throw new Error("no settings");\n';

test("a tool's config needs no test, and the application's does", async () => {
  expect(outcome(await shapes.judge({ "some-tool.config.js": CRASHES }))).toBe("VERIFIED");
  expect(outcome(await shapes.judge({ "server/mail.config.js": CRASHES }))).toBe("UNPROVEN not-exercised");
});

test("templates, migrations, data and configuration are listed as not checked", async () => {
  const others = { "views/a.html": "<p>", "db/002.sql": "DROP TABLE a;", "rates.csv": "1,2", "app.yaml": "a: 1" };
  const { verification } = await shapes.judge({ ...TRIANGLE_FIX, ...TRIANGLE_TEST, ...others });
  expect(Object.keys(others).filter((path) => !verification.not_checked.join().includes(path))).toEqual([]);
});
