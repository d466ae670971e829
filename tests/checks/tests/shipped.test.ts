import { expect, test } from "vitest";
import { shippedAmong } from "../../../src/checks/tests/shipped.js";
import { makeProject, outcome } from "../../support/project.js";
import { SHAPES, TRIANGLE_FIX, TRIANGLE_TEST } from "../../support/samples.js";

const shapes = makeProject(SHAPES);
const CRASHES = 'throw new Error("no settings");\n';

test("a tool's config needs no test, and the application's does", async () => {
  expect(outcome(await shapes.judge({ "some-tool.config.js": CRASHES }))).toBe("VERIFIED");
  expect(outcome(await shapes.judge({ "server/mail.config.js": CRASHES }))).toBe("UNPROVEN not-exercised");
  const base = { "src/main.js": 'import "../db.config.js";\n', "db.config.js": "export default {};\n" };
  expect(outcome(await shapes.judge({ "db.config.js": CRASHES }, { base }))).toBe("UNPROVEN not-exercised");
});

test("templates, migrations, data and configuration are listed as not checked", async () => {
  const others = { "views/a.html": "<p>", "db/002.sql": "DROP TABLE a;", "rates.csv": "1,2", "app.yaml": "a: 1" };
  const { verification } = await shapes.judge({ ...TRIANGLE_FIX, ...TRIANGLE_TEST, ...others });
  expect(Object.keys(others).filter((path) => !verification.not_checked.join().includes(path))).toEqual([]);
});

test("what looks like tooling ships once shipped code imports it", async () => {
  const imported = {
    "tasks.py": "def send():\n    pass\n",
    "tools/search.py": "def find():\n    pass\n",
    "db.config.js": "export default {};\n",
    "scripts/polyfill.js": "globalThis.a = 1;\n",
  };
  const tooling = { "tools/release.py": "import tasks\n", "scripts/seed.js": "1;\n", "lint.config.js": "1;\n" };
  const files = {
    ...imported,
    ...tooling,
    "web.py": "from tasks import send\nfrom tools import search\n\nrelease = send(search.find())\n",
    "src/db.js":
      'import "../scripts/polyfill.js";\nimport settings from "../db.config.js";\nexport const seed = settings;\n',
    "scripts/check.js": 'import "../lint.config.js";\n',
  };
  const repository = {
    files: async () => Object.keys(files),
    read: async (_, path) => files[path] ?? null,
    filesMentioning: async () => Object.keys(files),
  };
  const shipped = await shippedAmong(repository, "head", Object.keys({ ...imported, ...tooling }));
  expect(shipped).toEqual(new Set(Object.keys(imported)));
});
