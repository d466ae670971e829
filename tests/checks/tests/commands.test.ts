// Test commands as projects write them.
import { expect, test } from "vitest";
import { doctor, init } from "../../../src/index.js";
import { goTest } from "../../../src/runners/go/go-test.js";
import { withOurVariablesKept } from "../../../src/runners/kept-variables.js";
import { canIsolate, has } from "../../support/needs.js";
import { fingerprintOf, makeProject, outcome } from "../../support/project.js";

test.each([
  ["PYTHONPATH=lib pytest", 'PYTHONPATH="$CBC_PYTHONPATH:"lib pytest'],
  ["export PYTHONPATH='a b'; pytest", `export PYTHONPATH="$CBC_PYTHONPATH:"'a b'; pytest`],
  ['PYTHONPATH="lib:${PYTHONPATH}" pytest', null],
  ["PYTHONPATH=$PYTHONPATH:lib pytest", null],
  ["MY_PYTHONPATH=lib NODE_OPTIONS=--x pytest", null],
])("our variables are kept in %s", (command, expected) => {
  expect(withOurVariablesKept({ command, env: { PYTHONPATH: "/ours" } }).command).toBe(expected ?? command);
});

test.each([
  ["go test -C api ./... -race", { command: "go test ./... -race", cwd: "api" }],
  ["CGO_ENABLED=0 go -C=a/b test", { command: "CGO_ENABLED=0 go test", cwd: "a/b" }],
  ["go test -C api ./... && make lint", null],
])("the folder of %s", (command, expected) => expect(goTest.inOwnFolder(command)).toEqual(expected));

test.runIf(has("pytest"))(
  "a command that sets PYTHONPATH still reports each test, and which statements ran",
  async () => {
    const project = makeProject({
      "code/ages.py": "def adult(age):\n    return age >= 18\n\ndef senior(age):\n    return age >= 65\n",
      "test_ages.py": "import ages\ndef test_adult(): assert ages.adult(18)\n",
    });
    const result = await project.judge({ "code/ages.py": ["65", "56"] }, { checks: ["PYTHONPATH=code pytest"] });
    expect(outcome(result)).toBe("UNPROVEN statement-not-run");
  },
);

test("a TypeScript service that no longer builds is refuted", async () => {
  const scripts = { build: "tsc", start: "node dist/port.js" };
  const project = makeProject(
    {
      "package.json": JSON.stringify({ scripts }, null, 2),
      "tsconfig.json": JSON.stringify({
        files: ["port.ts"],
        compilerOptions: { outDir: "dist", lib: ["es5"], types: [] },
      }),
      "port.ts": "export const port: number = 80;\nexport const host: string = 'a';\n",
    },
    { runners: true },
  );
  const { verification } = await project.judge({ "port.ts": ["string", "number"] }, { checks: ["true"] });
  expect(verification.findings).toContainEqual(
    expect.objectContaining({ check: "framework", effect: "falsifies", path: "port.ts", line: 2 }),
  );
});

test("in a workspace, only the packages that name a changed one run, whether or not they declare it", async () => {
  const member = (name, source) => ({
    [`packages/${name}/package.json`]: JSON.stringify({ name, scripts: { test: "node --test" } }),
    [`packages/${name}/index.js`]: source,
    [`packages/${name}/index.test.js`]:
      'require("node:test")("it", () => require("node:assert").ok(require(".") < 9));',
  });
  const project = makeProject({
    "package.json": JSON.stringify({ workspaces: ["packages/*"], scripts: { test: "turbo run test" } }),
    ...member("unit", "module.exports = 1;"),
    ...member("dozen", 'module.exports = require("../unit") * 5;'),
    ...member("apart", "const unit = 3; module.exports = unit;"),
  });
  const { verification } = await project.judge({ "packages/unit/index.js": ["1", "2"] });
  expect(
    Object.fromEntries(
      verification.checks.filter(({ name }) => name.includes(" in ")).map(({ name, status }) => [name, status]),
    ),
  ).toEqual({
    "node:test in packages/apart": "skipped",
    "node:test in packages/dozen": "failed",
    "node:test in packages/unit": "passed",
  });
});

test.runIf(canIsolate)(
  "doctor and init explain how a workspace differs from the checkout, and write nothing there",
  async () => {
    const project = makeProject({
      ".gitignore": "stale\nmade\n",
      stale: "",
      "test_it.py": `import os, unittest
class It(unittest.TestCase):
    def test_same(self): open("made", "w").close()
    def test_region(self): os.environ["SHOP_REGION"]
    def test_home(self): self.assertTrue(os.listdir(os.environ["HOME"]))
    def test_clean(self): self.assertFalse(os.path.exists("stale"))
`,
    });
    project.beside("home/.profile", "");
    const options = { ...project.options, env: { ...project.env, SHOP_REGION: "north" } };
    const files = () => fingerprintOf(project.root).filter((entry) => !entry.includes("/.git"));
    const before = files();
    const differences = (await doctor(options)).filter(({ detail }) => detail.startsWith('"It'));
    expect(differences.map(({ detail, remedy }) => `${detail} ${remedy}`)).toEqual([
      expect.stringMatching(/test_home.*fails only in a workspace.*`expose`/),
      expect.stringMatching(/test_region.*pass_env: \[SHOP_REGION\]/),
      expect.stringMatching(/test_clean.*fails only in your checkout/),
    ]);
    expect(files()).toEqual(before);
    expect((await init(options)).differences.map(({ message }) => message)).toEqual(
      differences.map(({ detail }) => detail),
    );
  },
);
