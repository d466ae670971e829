import { expect, test } from "vitest";
import { detectCommands, runnerOf } from "../../src/runners/detect.js";
import { detectBuild } from "../../src/runners/package-build.js";

const projectOf = (files) => ({
  files: Object.keys(files).sort(),
  read: async (path) => (typeof files[path] === "object" ? JSON.stringify(files[path]) : (files[path] ?? null)),
});
const scripts = (test, more = {}) => ({ scripts: { test, ...more } });
const CASE = "import unittest\nclass TestIt(unittest.TestCase):\n    def test_it(self): pass\n";

test.each([
  [
    "a script behind a linter",
    { "package.json": scripts("eslint . && npm run unit", { unit: "jest" }) },
    ["npm test: jest"],
  ],
  [
    "a workspace that fans out",
    {
      "package.json": scripts("pnpm -r test"),
      "pnpm-lock.yaml": "",
      "a/package.json": scripts("mocha"),
      "b/package.json": scripts("vitest"),
    },
    ["a$ pnpm test: mocha", "b$ pnpm test: vitest"],
  ],
  [
    "scripts that only print",
    {
      "package.json": scripts('echo "Error: no test specified" && exit 1'),
      "a/package.json": scripts("echo 'none yet; see b'"),
      "b/package.json": scripts("echo testing && jest"),
    },
    ["b$ npm test: jest"],
  ],
  [
    "a root that builds its members and tests them itself",
    {
      "package.json": { ...scripts("vitest", { pretest: "npm run build --workspaces" }), workspaces: ["a"] },
      "a/package.json": scripts("vitest"),
    },
    ["npm test: vitest"],
  ],
  [
    "a nested lockfile",
    { "web/package.json": scripts("react-scripts test"), "web/yarn.lock": "" },
    ["web$ yarn test: jest"],
  ],
  ["node:test with no script", { "a.test.mjs": 'import test from "node:test";' }, ["node --test: node:test"]],
  ["unittest in a plain folder", { "tests/test_a.py": CASE }, ["python3 -m unittest discover -s tests: unittest"]],
  [
    "unittest in packages",
    { "tests/__init__.py": "", "tests/test_a.py": CASE },
    ["python3 -m unittest discover: unittest"],
  ],
  [
    "unittest's files under another name",
    {
      "app/__init__.py": "",
      "app/tests/__init__.py": "",
      "app/tests/cli_tests.py": `${CASE}\ndef test_data():\n    pass\n\nDATA = test_data()\n`,
    },
    ["python3 -m unittest discover -p '*_tests.py': unittest"],
  ],
  [
    "one test that unittest would miss",
    { "test_a.py": CASE, "test_b.py": "def test_b(): pass" },
    ["python3 -m pytest: pytest"],
  ],
  [
    "a project that asks for pytest",
    { "test_a.py": CASE, "requirements-dev.txt": "pytest" },
    ["python3 -m pytest: pytest"],
  ],
  [
    "the folder from which make runs pytest",
    { Makefile: "test:\n\t@cd ./app/ && uv run pytest -q\n", "pyproject.toml": "", "app/tests/test_a.py": "" },
    ["app$ python3 -m pytest: pytest"],
  ],
  [
    "a recipe that runs only some of the tests",
    { justfile: "fast:\n  cd app; pytest\n", "pytest.ini": "", "app/test_a.py": "", "tests/test_b.py": "" },
    ["python3 -m pytest: pytest"],
  ],
  [
    "several languages, and no need of make",
    {
      Makefile: "test:\n",
      "api/go.mod": "",
      "api/a_test.go": "",
      "api/testdata/go.mod": "",
      "core/Cargo.toml": "[workspace]\n",
      "core/a/Cargo.toml": "",
      "examples/x/Cargo.toml": "",
    },
    ["api$ go test ./...: go test", "core$ cargo test --workspace: cargo test"],
  ],
  ["Maven", { "pom.xml": "", mvnw: "" }, ["./mvnw --batch-mode --fail-at-end test: maven"]],
  [
    "the outermost JVM builds that have tests, and Maven's of two",
    {
      "api/pom.xml": "",
      "api/build.gradle": "",
      "api/core/pom.xml": "",
      "api/core/src/test/java/CartTest.java": "",
      "jobs/build.gradle.kts": "",
      "jobs/gradlew": "",
      "jobs/src/test/java/JobTest.java": "",
      "android/build.gradle": "",
    },
    [
      "api$ mvn --batch-mode --fail-at-end test: maven",
      "jobs$ ./gradlew --no-daemon --no-build-cache --continue test: gradle",
    ],
  ],
  ["Django", { "web/manage.py": "import django", "web/a/tests.py": "" }, ["web$ python3 manage.py test: django"]],
  [
    "Django under pytest",
    { "manage.py": "import django", "a/tests.py": "", "setup.cfg": "[tool:pytest]\nDJANGO_SETTINGS_MODULE=s" },
    ["python3 -m pytest: pytest"],
  ],
  [
    "tox that only starts pytest",
    { "tox.ini": "[testenv]\ncommands = pytest", "test_a.py": "" },
    ["python3 -m pytest: pytest"],
  ],
  ["tox that knows where the tests are", { "tox.ini": "[testenv]\ncommands = pytest checks.py" }, ["tox: tox"]],
  [
    "Nest's end-to-end tests",
    {
      "package.json": {
        ...scripts("jest", { "test:e2e": "jest -c e2e.json" }),
        dependencies: { "@nestjs/core": "11" },
      },
    },
    ["npm test: jest", "npm run test:e2e -- --forceExit: jest"],
  ],
  [
    "Nx's projects",
    {
      "nx.json": {},
      "package.json": scripts("nx run-many -t test"),
      "libs/a/project.json": {},
      "libs/a/jest.config.ts": "",
      "libs/b/package.json": {},
      "libs/b/vite.config.ts": "test: {}",
      "libs/c/project.json": { targets: { test: { options: { command: "node --test", cwd: "{projectRoot}" } } } },
      "libs/d/project.json": {},
    },
    [
      "libs/a$ jest --passWithNoTests: jest",
      "libs/b$ vitest run --passWithNoTests: vitest",
      "libs/c$ node --test: node:test",
    ],
  ],
  [
    "nextest, beside the doctests",
    { "Cargo.toml": "", ".config/nextest.toml": "", "src/lib.rs": "" },
    ["cargo nextest run: cargo nextest", "cargo test --doc: cargo test"],
  ],
  ["make", { Makefile: "all test: lib\n" }, ["make test: exit-code"]],
  ["nothing", { Makefile: "test := 1\n", "package.json": scripts('echo "Error: no test specified"') }, []],
])("detects %s", async (_, files, expected) => {
  const project = projectOf(files);
  const described = (await detectCommands(project, "")).map(
    async (found) => `${found.cwd && `${found.cwd}$ `}${found.command}: ${(await runnerOf(project, found)).name}`,
  );
  expect(await Promise.all(described)).toEqual(expected);
});

const library = { name: "a", main: "./dist/index.js", scripts: { build: "tsc", test: "mocha" } };
const members = {
  "pnpm-workspace.yaml": "packages: [a, b, z]\n",
  "a/package.json": library,
  "b/package.json": { dependencies: { a: "*" } },
};

test.each([
  ["another package imports the output", members, "pnpm --dir=a run build || true"],
  [
    "it uses another, and an application has a build too",
    {
      ...members,
      "a/package.json": { ...library, dependencies: { z: "*" } },
      "b/package.json": { ...library, name: "b", dependencies: { a: "*" } },
      "z/package.json": { ...library, name: "z", devDependencies: { a: "*" } },
    },
    "pnpm --dir=z run build || true\npnpm --dir=a run build || true",
  ],
  [
    "a member has a program",
    { ...members, "z/package.json": { bin: "dist/cli.js", scripts: { build: "tsc" } } },
    "pnpm --dir=a run build || true\npnpm --dir=z run build || true",
  ],
  [
    "another package has it as a peer",
    { ...members, "b/package.json": { peerDependencies: { a: "*" } } },
    "pnpm --dir=a run build || true",
  ],
  ...["turbo build", "npm run build --workspaces", "OUT=dist pnpm -r build"].map((build) => [
    `the root's is "${build}"`,
    { ...members, "package.json": { scripts: { build } } },
    "pnpm run build || true",
  ]),
  ...[
    ["yarn --cwd ./z build", null],
    ["pnpm --filter=site build && npm run build -w z", null],
    ["yarn workspace site build", null],
    ["pnpm --dir a compile", "pnpm run build || true"],
    ["pnpm --dir b build", "pnpm run build || true"],
    ["pnpm --filter site --filter './*' compile", "pnpm run build || true"],
    ["tsc -b && pnpm --dir z build", "pnpm run build || true"],
    ["node build.js --dir z", "pnpm run build || true"],
    ["pnpm --dir z build", null, "node ../scripts/version.js"],
    ["pnpm --dir z build", "pnpm run build || true", "tsc --project=../a/tsconfig.json"],
    ["pnpm --dir z build", "pnpm run build || true", `pnpm --filter "${library.name}" compile`],
  ].map(([build, expected, own = "vite build"]) => [
    `the package has no build script, the root's is "${build}", and the site's "${own}"`,
    {
      ...members,
      "package.json": { scripts: { build } },
      "a/package.json": { ...library, scripts: { compile: "tsc" } },
      "z/package.json": { name: "site", scripts: { build: own } },
    },
    expected,
  ]),
  [
    "a test imports it, and the root's script builds it in a way that no manifest shows",
    {
      ...members,
      "package.json": { scripts: { build: "pnpm --dir z build" } },
      "a/package.json": { ...library, scripts: {} },
      "a/test/a.js": 'require("../dist/index.js")',
      "z/package.json": { name: "builder", scripts: { build: "node build.js" } },
    },
    "pnpm run build || true",
  ],
  ["a test imports it", { "package.json": library, "test/a.js": 'require("../dist")' }, "npm run build || true"],
  ["the tests import the source", { "package.json": library, "test/a.js": 'require("../src")' }, null],
  [
    "Turbo would have built it",
    { ...members, "package.json": scripts("turbo test") },
    "pnpm --dir=a run build || true",
  ],
  ["only a demo outside the workspace imports it", { ...members, "pnpm-workspace.yaml": "allowBuilds: {}\n" }, null],
  ["the output is committed", { ...members, "a/dist/index.js": "" }, null],
  [
    "the test script builds",
    { ...members, "package.json": scripts("npm run build && mocha", { build: "tsc -b" }) },
    null,
  ],
])("the build, where %s", async (_, files, expected) => expect(await detectBuild(projectOf(files))).toBe(expected));
