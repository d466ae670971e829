// Needs the network, for the package's dependencies.
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { has, isThorough } from "../support/needs.js";
import { scratchFolder, writeFiles } from "../support/project.js";
import { until } from "../support/shell-project.js";
import { handOver, nodeFolder, strangerWith } from "./stranger.js";

const { name, devDependencies } = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));
const MAJORS = [20, 22, 24];
const COMMIT =
  "git init -q -b main; git add -A; git -c user.name=Tests -c user.email=tests@example.invalid commit -qm Start";

const PROJECT = {
  "package.json": '{ "scripts": { "test": "node --test" } }',
  "twice.js": "exports.twice = (n) => n * 2;\n",
  "twice.test.js":
    'require("node:test")("twice", () => require("node:assert").equal(require("./twice.js").twice(4), 8));\n',
};
const CONSUMER = {
  "use.mjs": `import { verify } from "${name}";
console.log((await verify({ repository: process.argv[2] })).verification.status);`,
  "typed.mts": `import { type RunResult, type Verdict, verify } from "${name}";
const result: RunResult = await verify({ intent: "fix" });
export const verdict: Verdict = result.verification.status;
// @ts-expect-error: the types are real, and not \`any\`.
export const wrong: number = result.verification.status;`,
};

describe.runIf(MAJORS.every((major) => has(join(nodeFolder(major), "bin/node"))))("the package", () => {
  const shared = scratchFolder();
  let tarball;
  let strangers;

  beforeAll(() => {
    const packed = execFileSync("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", shared], {
      cwd: PACKAGE_ROOT,
      encoding: "utf8",
    });
    tarball = join(handOver(shared), packed.trim());
    strangers = Object.fromEntries(MAJORS.map((major) => [major, strangerWith(major, join(shared, "npm"))]));
  });

  function folderOf(stranger, folder, files) {
    writeFiles(join(stranger.home, folder), files);
    return handOver(join(stranger.home, folder));
  }

  /** A repository whose uncommitted change is right, or wrong. */
  async function changed(stranger, folder, body) {
    const root = folderOf(stranger, folder, PROJECT);
    await stranger.sh(`${COMMIT}; echo 'exports.twice = (n) => ${body};' > twice.js`, root);
    return root;
  }

  async function expectDemo(stranger, cbc) {
    expect((await stranger.sh(`${cbc} demo`)).stdout).toContain("its hash chain is intact");
  }

  async function expectVerifyAndServe(stranger, cbc, folder) {
    const root = await changed(stranger, folder, "n + n");
    const result = JSON.parse((await stranger.sh(`${cbc} verify --json`, root)).stdout);
    expect(result.verification.status).toBe("VERIFIED");

    const server = stranger.start(cbc, ["serve", "--port", "0", "--json"], root);
    const closed = once(server, "close");
    try {
      let printed = "";
      server.stdout.on("data", (chunk) => (printed += chunk));
      await until(() => printed.trimEnd().endsWith("}") || server.exitCode !== null);
      const { url, link } = JSON.parse(printed);
      const headers = { authorization: `Bearer ${/token=([\w-]+)/.exec(link)[1]}` };
      expect(await (await fetch(`${url}/runs/${result.run_id}`, { headers })).json()).toMatchObject({
        tree: result.tree,
      });
      const [, script] = /src="(\/ui\/[^"]+\.js)"/.exec(await (await fetch(link)).text());
      expect((await fetch(url + script)).headers.get("content-type")).toContain("javascript");
    } finally {
      server.kill("SIGTERM");
    }
    expect(await closed).toEqual([0, null]);
  }

  async function expectLibrary(stranger, folder) {
    const wrong = await changed(stranger, `${folder}-wrong`, "n * n");
    expect((await stranger.sh(`node use.mjs ${wrong}`, join(stranger.home, folder))).stdout).toBe("FALSIFIED\n");
  }

  function expectTypesAndNoTools(folder) {
    const types = ["--typeRoots", join(PACKAGE_ROOT, "node_modules/@types"), "--types", "node"];
    const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", ...types, "typed.mts"];
    const checked = spawnSync(join(PACKAGE_ROOT, "node_modules/.bin/tsc"), flags, { cwd: folder, encoding: "utf8" });
    expect(checked).toMatchObject({ stdout: "", status: 0 });
    const places = ["node_modules", `node_modules/${name}/node_modules`];
    const isInstalled = (tool) => places.some((place) => existsSync(join(folder, place, tool)));
    expect(Object.keys(devDependencies).filter(isInstalled)).toEqual([]);
  }

  describe.each(isThorough ? MAJORS : MAJORS.slice(0, 1))("on Node %i, from the tarball", (major) => {
    test("works globally", async () => {
      const stranger = strangers[major];
      expect((await stranger.sh("node --version")).stdout).toMatch(new RegExp(`^v${major}\\.`));
      expect((await stranger.install(["-g", tarball])).stderr).not.toMatch(/EBADENGINE|deprecated/);
      await expectDemo(stranger, "cbc");
      if (isThorough) await expectVerifyAndServe(stranger, "cbc", "by-global");
    });

    test("works locally, as a library too", async () => {
      const stranger = strangers[major];
      const folder = folderOf(stranger, "local", { "package.json": "{}", ...CONSUMER });
      await stranger.install(["--ignore-scripts", tarball], folder);
      if (isThorough) await expectVerifyAndServe(stranger, join(folder, "node_modules/.bin/cbc"), "by-local");
      await expectLibrary(stranger, "local");
      expectTypesAndNoTools(folder);
    });
  });

  test("from a git URL it builds itself on the newest Node, and then works on each", async () => {
    const builder = strangers[MAJORS.at(-1)];
    const source = join(builder.home, "source");
    const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
      cwd: PACKAGE_ROOT,
      encoding: "utf8",
    });
    for (const path of listed.split("\0").filter((file) => file !== "" && existsSync(join(PACKAGE_ROOT, file))))
      cpSync(join(PACKAGE_ROOT, path), join(source, path));
    await builder.sh(COMMIT, handOver(source));
    const folder = folderOf(builder, "from-git", { "package.json": "{}", ...CONSUMER });
    await builder.install([`git+file://${source}`], folder);

    const cbc = join(folder, "node_modules/.bin/cbc");
    expectTypesAndNoTools(folder);
    await expectLibrary(builder, "from-git");
    if (isThorough) await expectDemo(builder, cbc);
    for (const stranger of Object.values(strangers)) await expectVerifyAndServe(stranger, cbc, "by-git");
  });
});
