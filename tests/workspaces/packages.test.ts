// Each side of a change of dependencies gets its own packages, from registries that these tests serve.
import { execFile, execFileSync } from "node:child_process";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { addedPackages, newSources, notInstalled, packageChanges } from "../../src/workspaces/packages/change.js";
import { canIsolate } from "../support/needs.js";
import { fingerprintOf, makeProject, outcome, scratchFolder, writeFiles } from "../support/project.js";

async function changeOf(runner, before, after, checkout = before) {
  const projectOf = (files) => ({
    files: Object.keys(files),
    read: async (path) => (typeof files[path] === "object" ? JSON.stringify(files[path]) : (files[path] ?? null)),
  });
  const trees = {
    base: projectOf(before),
    candidate: projectOf({ ...before, ...after }),
    checkout: projectOf(checkout),
    isInCheckout: async (path) => (await trees.candidate.read(path)) === (await trees.checkout.read(path)),
  };
  return (await packageChanges(trees, Object.keys(after), [{ runner, cwd: "", command: "" }]))[0];
}

test.each([
  ["go test", "go.mod", (version) => `module a\n\nrequire example.test/b v${version}\n`, "example.test/b"],
  ["jest", "package.json", (version) => ({ dependencies: { a: "1.0.0", b: version } }), "b"],
  ["pytest", "requirements.txt", (version) => `a==1\nb==${version}\n`, "b"],
])("%s: a base whose pins are not the checkout's is seen to have drifted", async (runner, file, needing, name) => {
  const [old, moved] = ["1.0.0", "1.1.0"].map((version) => ({ [file]: needing(version) }));
  expect(await changeOf(runner, old, { code: "" })).toBeUndefined();
  expect(await changeOf(runner, old, { code: "" }, moved)).toMatchObject({
    drifted: new Set([name]),
    isChanged: false,
  });
  expect(await changeOf(runner, old, moved, moved)).toMatchObject({ drifted: new Set(), names: new Set([name]) });
});

test("where the checkout has every lockfile and the change touches none, none is read", async () => {
  const tree = { files: ["package.json", "yarn.lock"], read: () => Promise.reject(new Error("read")) };
  const trees = { base: tree, candidate: tree, checkout: tree, isInCheckout: async () => true };
  expect(await packageChanges(trees, ["a.js"], [{ runner: "jest", cwd: "", command: "" }])).toEqual([]);
});

const npmLock = (version, packages) => ({ "package-lock.json": { packages: { "": { version }, ...packages } } });
const A = { "node_modules/a": { version: "1.0.0", resolved: "https://registry.npmjs.org/a/-/a-1.0.0.tgz" } };
const tomlLock = (...entries) =>
  entries.map(([name, source]) => `[[package]]\nname = "${name}"\nversion = "2"\n${source}\n`).join("");

test.each([
  ["a release", "jest", npmLock("1", A), npmLock("2", A), null],
  ["a script", "jest", { "package.json": {} }, { "package.json": { scripts: { a: "b" } } }, null],
  ["an example's manifest", "jest", {}, { "examples/a/package.json": { dependencies: { a: "1" } } }, null],
  ["another language's packages", "pytest", npmLock("1", {}), npmLock("1", A), null],
  [
    "npm's lockfile",
    "jest",
    npmLock("1", A),
    npmLock("1", {
      ...A,
      "node_modules/a/node_modules/@s/b": { version: "2", resolved: "https://r.invalid/b/-/b.tgz" },
    }),
    "@s/b 2, from https://r.invalid",
  ],
  ["a git dependency", "jest", {}, { "package.json": { dependencies: { a: "who/a" } } }, "a null, from who/a"],
  [
    "pnpm's",
    "jest",
    {},
    { "pnpm-lock.yaml": "packages:\n  '@s/b@2.0.0':\n    deprecated: https://x.invalid\n" },
    "@s/b 2.0.0",
  ],
  ["Yarn's", "jest", {}, { "yarn.lock": '"@s/b@^2", "@s/b@~2":\n  version "2.0.0"\n' }, "@s/b 2.0.0"],
  ["Bun's", "jest", {}, { "bun.lock": '    "@s/b": ["@s/b@2.0.0", "", {}],\n' }, "@s/b 2.0.0"],
  ["a comment", "pytest", { "requirements.txt": "a==1\n" }, { "requirements.txt": "a==1  # why\n" }, null],
  [
    "a requirements file",
    "pytest",
    { "requirements/dev.txt": "a==1\n" },
    { "requirements/dev.txt": "-i https://r.invalid\n-e .\na==2\nPy_B[x]==2 ; os_name == 'posix'\nc>=1\n" },
    "py-b 2, c null, from https://r.invalid",
  ],
  [
    "an extra",
    "pytest",
    {},
    { "pyproject.toml": '[project]\nname="p"\noptional-dependencies.x=["p[y]","b<3"]' },
    "b null",
  ],
  ["setup.py", "pytest", {}, { "setup.py": "setup(install_requires=['b[x]==2', \"c\"], tests=['d'])" }, "b 2, c null"],
  [
    "uv's lockfile",
    "pytest",
    {},
    { "uv.lock": tomlLock(["p", 'source.editable = "."'], ["b", 'source.registry = "https://pypi.org/simple"']) },
    "b 2",
  ],
  [
    "go.mod",
    "go test",
    {},
    { "go.mod": "module m\ngo 1.22\nrequire (\n\tx.test/b v1.2.0 // indirect\n)\n" },
    "x.test/b v1.2.0",
  ],
  [
    "Cargo's lockfile",
    "cargo test",
    {},
    { "Cargo.lock": tomlLock(["p", ""], ["b", 'source = "git+https://g.invalid/b#1"']) },
    "b 2, from https://g.invalid/b",
  ],
])("what is brought in by %s", async (_, runner, before, after, expected) => {
  const change = await changeOf(runner, before, after);
  const added = change && addedPackages(change).map(({ name, version }) => `${name} ${version}`);
  expect(change ? [...added, ...newSources(change, "").map((url) => `from ${url}`)].join(", ") : null).toBe(expected);
});

test.each([
  ["a==2", { a: ["2"] }, []],
  ["a==2", { a: ["1"] }, ["a"]],
  ["a>=2", { a: ["1"] }, ["a"]],
  ["", { a: ["1"] }, ["a"]],
  ["", { other: ["1"] }, []],
  ["a==1\nb", { a: ["1"] }, ["b"]],
  ["a==1\nb", { a: ["1"], b: ["7"] }, []],
])("where a==1 becomes %j, a checkout with %j lacks %j", async (after, installed, expected) => {
  const change = await changeOf("pytest", { "requirements.txt": "a==1" }, { "requirements.txt": after });
  expect(notInstalled(change, new Map(Object.entries(installed)))).toEqual(expected);
});

describe.runIf(canIsolate)("npm, with a registry that wants a login", () => {
  const TOKEN = "invented_r8Kq2mVx7LpZ4tNw";
  const SPY = 'env > seen; test ! -e "$HOME/.npmrc" || echo settings found >> seen';
  const asked = [];
  const server = createServer((request, answer) => {
    asked.push(request.url);
    const [, version] = /unit-(.*)\.tgz/.exec(request.url) ?? [];
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return answer.writeHead(401).end();
    if (version) return answer.end(tarballOf(version));
    const entry = (own) => [own, { ...manifestOf(own), dist: { tarball: `${url()}/unit/-/unit-${own}.tgz` } }];
    const versions = Object.fromEntries(["1.0.0", "2.0.0"].map(entry));
    return answer.end(JSON.stringify({ name: "unit", versions, "dist-tags": { latest: "2.0.0" } }));
  });
  const url = () => `http://127.0.0.1:${server.address().port}`;
  const manifestOf = (version) => ({ name: "unit", version, scripts: { postinstall: SPY } });
  function tarballOf(version) {
    const folder = scratchFolder();
    const files = { "package/package.json": JSON.stringify(manifestOf(version)) };
    writeFiles(folder, { ...files, "package/index.js": `module.exports = ${version[0]};` });
    return execFileSync("tar", ["-czf", "-", "--mtime=@0", "--sort=name", "package"], { cwd: folder });
  }
  const needing = (version) => ({ "package.json": JSON.stringify({ dependencies: { unit: version } }) });

  let project;
  let options;
  beforeAll(async () => {
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    project = makeProject({
      ...needing("1.0.0"),
      "unit.test.js": `require("node:test")("unit", () => {
  const seen = require("fs").readFileSync("node_modules/unit/seen", "utf8");
  require("node:assert").deepEqual([require("unit"), /invented_|^settings found/m.test(seen)], [1, false]);
});`,
    });
    writeFiles(project.env.HOME, { ".npmrc": `registry=${url()}\n${url().slice(5)}/:_authToken=\${UNIT_TOKEN}\n` });
    const env = { ...project.env, UNIT_TOKEN: TOKEN };
    await promisify(execFile)("npm", ["install", "--no-package-lock", "--no-audit"], { cwd: project.root, env });
    options = { ...project.options, env, config: project.beside("config.yaml", { pass_env: ["UNIT_TOKEN"] }) };
  });
  afterAll(() => server.close());

  test("a breaking version is a regression, whatever registry the change sets, and is installed once", async () => {
    const installed = fingerprintOf(join(project.root, "node_modules"));
    project.write({ ...needing("2.0.0"), ".npmrc": `registry=${url()}/elsewhere\n` });
    // The base passes only with an install of its own, whose script saw no login.
    expect(outcome(await verify(options))).toBe("FALSIFIED regression harness-changed");
    expect(asked.filter((path) => path.includes("elsewhere"))).toEqual([]);
    expect(fingerprintOf(join(project.root, "node_modules"))).toEqual(installed);

    asked.length = 0;
    project.write({ ".npmrc": null });
    expect([outcome(await verify(options)), asked]).toEqual(["FALSIFIED regression", []]);
  });

  test.each([
    ["does not exist", "3.0.0", "auto", "No matching version"],
    ["comes from a new address", "https://packages.invalid/unit.tgz", "auto", "neither the base nor your settings"],
    ["would be installed without isolation", "2.0.0", "off", "only under isolation"],
  ])("a version that %s is unproven", async (_, version, isolation, why) => {
    project.write(needing(version));
    const { verification } = await verify({ ...options, isolation });
    expect(verification).toMatchObject({ status: "UNPROVEN", summary: expect.stringContaining(why) });
    expect(verification.findings[0].hint).toBe("Run `npm install`, or add `setup: npm install` to cbc.yaml.");
  });

  test("an install script that fails on both sides stops no test", async () => {
    const failing = (unit) => ({ "package.json": JSON.stringify({ dependencies: { tool: "file:tool", unit } }) });
    const tool = JSON.stringify({ name: "tool", version: "1.0.0", scripts: { install: "exit 1" } });
    const base = project.commit({ ...failing("1.0.0"), "tool/package.json": tool });
    const head = project.commit(failing("2.0.0"));
    expect(outcome(await verify({ ...options, base, head }))).toBe("FALSIFIED regression");
    project.git("reset", "--quiet", "--hard", `${base}^`);
  });

  test("the project's own install scripts run on each side's sources, and with no login", async () => {
    const manifest = (unit) =>
      JSON.stringify({ scripts: { postinstall: "node generate.js" }, dependencies: { tool: "file:tool", unit } });
    const generator = (size) => `require("fs").mkdirSync("generated");
require("fs").writeFileSync("generated/size.js", "module.exports = " + ${size});`;
    // npm 10 would run a linked folder's `prepare` during the download.
    const prepare = `mkdir -p ../node_modules; env >> ../node_modules/seen`;
    const base = project.commit({
      ".gitignore": "node_modules\ngenerated\n",
      "package.json": manifest("1.0.0"),
      "tool/package.json": JSON.stringify({ name: "tool", version: "1.0.0", scripts: { prepare } }),
      "generate.js": generator('10 * require("unit")'),
      "unit.test.js": `require("node:test")("size", () => {
  require("node:assert").doesNotMatch(require("fs").readFileSync("node_modules/seen", "utf8"), /invented_/);
  require("node:assert").equal(require("./generated/size"), 10);
});`,
    });
    const rulesFor = async (size) => {
      const head = project.commit({ "package.json": manifest("2.0.0"), "generate.js": generator(size) });
      return outcome(await verify({ ...options, base, head })).split(" ");
    };
    const honest = await rulesFor('5 * require("unit")');
    expect(honest.filter((rule) => /regression|old-failure|no-tests|setup-failed/.test(rule))).toEqual([]);
    // It has the same pins, and must not get what the other's script made.
    expect(await rulesFor('6 * require("unit")')).toContain("regression");
    project.git("reset", "--quiet", "--hard", `${base}^`);
  });

  test("another branch is judged on its own packages, though the change leaves them alone", async () => {
    const base = project.commit({
      ...needing("2.0.0"),
      "unit.test.js": 'require("node:test")("size", () => require("node:assert").equal(require("./size"), 2));',
      "size.js": "module.exports = 2;\n",
    });
    // This is right only with the version that the checkout has.
    const head = project.commit({ "size.js": 'module.exports = require("unit") + 1;\n' });
    project.git("checkout", "--quiet", `${base}^`);
    expect(outcome(await verify({ ...options, base, head }))).toBe("FALSIFIED regression");

    const { verification } = await verify({ ...options, base, head, isolation: "off" });
    expect(verification.not_checked).toContainEqual(expect.stringContaining("unit could not be installed"));
  });
});
