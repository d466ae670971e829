import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { solve } from "../../src/index.js";
import { canIsolate, has, ISOLATIONS } from "../support/needs.js";
import { fingerprintOf, makeProject, outcome } from "../support/project.js";

const config = (settings) => ({ "cbc.yaml": JSON.stringify(settings) });
const asserts = (body) =>
  `const assert = require("node:assert");\nrequire("node:test")("it", async () => { ${body} });\n`;
const NOTE = { "README.md": "A note.\n" };
const STATUS = 'node -e "fetch(process.env.URL).catch(() => process.exit(1))"';

describe.each(ISOLATIONS)("with isolation %s", (isolation) => {
  test("each tree is built, and one that no longer builds is a regression", async () => {
    const project = makeProject({
      ...config({
        build: "node --check src.js; mkdir dist; cp src.js dist/a.js; echo $WORD > node_modules/made",
        env: { WORD: "it's" },
      }),
      ".gitignore": "dist\nnode_modules\n",
      "src.js": "exports.n = 1;\n",
      "dist/a.js": "exports.n = 1;\n",
      "node_modules/dep.js": "",
      "a.test.js": asserts(
        `assert.equal(require("./dist/a").n, 1); assert.equal(require("fs").readFileSync("node_modules/made", "utf8"), "it's\\n");`,
      ),
    });
    expect(outcome(await project.judge(NOTE, { isolation }))).toBe("VERIFIED");
    for (const source of ["exports.n = 2;\n", "exports.n = ;\n"])
      expect(outcome(await project.judge({ "src.js": source }, { isolation }))).toBe("FALSIFIED regression");
  });

  test("setup runs once for a lockfile that is not the checkout's, and never in the checkout", async () => {
    const project = makeProject({
      ...config({
        setup:
          'grep -q . package-lock.json; mkdir node_modules; cp package-lock.json node_modules/dep.json; echo "$$ $(date)" > node_modules/stamp',
      }),
      "package-lock.json": "1",
      "node_modules/dep.json": "1",
      "a.test.js": asserts('assert.equal(require("dep.json"), require("./package-lock.json"));'),
    });
    const installed = fingerprintOf(join(project.root, "node_modules"));
    const stamps = () =>
      fingerprintOf(join(project.env.CBC_HOME, "work")).filter((entry) => /installs.*stamp /.test(entry));
    const judge = async (change) => (await project.judge(change, { isolation })).verification;

    expect((await judge(NOTE)).status).toBe("VERIFIED");
    expect(stamps()).toEqual([]);
    expect((await judge({ "package-lock.json": "2" })).status).toBe("VERIFIED");
    const first = stamps();
    expect((await judge({ "package-lock.json": "2", ...NOTE })).status).toBe("VERIFIED");
    expect([first.length, stamps()]).toEqual([1, first]);
    expect((await judge({ "package-lock.json": "" })).findings).toMatchObject([
      { rule: "setup-failed", message: expect.stringContaining("`setup` failed") },
    ]);
    expect(fingerprintOf(join(project.root, "node_modules"))).toEqual(installed);
  });

  test("a service is fresh for each run, and its check is told where it is", async () => {
    const project = makeProject({
      ...config({
        env: { URL: "http://127.0.0.1:${TALLY_PORT}" },
        services: { tally: { start: "node tally.js", ready: STATUS } },
      }),
      "tally.js": `const fs = require("fs"), file = process.env.TALLY_DIR + "/n";
require("http").createServer((asked, answer) => {
  if (asked.url === "/add") fs.appendFileSync(file, "x");
  answer.end(fs.existsSync(file) ? fs.readFileSync(file) : "");
}).listen(process.env.TALLY_PORT, "127.0.0.1");`,
      "a.test.js": asserts('assert.equal(await (await fetch(process.env.URL + "/add")).text(), "x");'),
    });
    expect(outcome(await project.judge(NOTE, { isolation }))).toBe("VERIFIED");
    const { verification } = await project.judge({ "tally.js": "process.exit(7)" }, { isolation });
    expect(verification).toMatchObject({
      status: "UNPROVEN",
      summary: expect.stringContaining('"tally" ended with status 7'),
    });
  });
});

test("a service is stopped after a check that ran out of time", async () => {
  const project = makeProject({ "a.txt": "" });
  const log = join(project.outside, "log");
  const services = { db: { start: `echo start >> ${log}`, stop: `echo stop >> ${log}` } };
  const base = config({ checks: ["test ! -e README.md || sleep 600"], timeout_seconds: 2, services });
  expect((await project.judge(NOTE, { base, isolation: "off" })).verification.status).toBe("TIMED_OUT");
  expect(readFileSync(log, "utf8")).toMatch(/^(start\nstop\n){2,}$/);
});

describe("an outside service", () => {
  async function projectWithServer() {
    const seen = [];
    const server = createServer((asked, answer) => {
      if (asked.url !== "/") seen.push(asked.url);
      setTimeout(() => answer.end(), asked.url === "/in" ? 300 : 0);
    });
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    onTestFinished(() => server.close());
    const project = makeProject({
      ...config({
        env: { URL: `http://127.0.0.1:${server.address().port}` },
        services: { shared: { ready: STATUS, ready_seconds: 5 } },
      }),
      "a.test.js": asserts('await fetch(process.env.URL + "/in"); await fetch(process.env.URL + "/out");'),
    });
    project.write(NOTE);
    return { project, seen };
  }

  test("is used by one process at a time", async () => {
    const { project, seen } = await projectWithServer();
    const runs = await Promise.all([1, 2].map(() => project.cli(["verify", "--isolation", "off"])));
    expect(runs.map(({ code }) => code)).toEqual([0, 0]);
    expect(seen.join("")).toMatch(/^(\/in\/out){3,}$/);
  });

  test.runIf(canIsolate)("that cannot be reached keeps the agent from starting", async () => {
    const { project } = await projectWithServer();
    const result = await solve("Fix it", { ...project.options, isolation: "required", agentCommand: "false" });
    expect([outcome(result), result.attempts]).toEqual(["UNPROVEN setup-failed", 0]);
    expect(result.verification.summary).toContain("network: true");
  });
});

test("an agent finds its tree built, and the build is no part of its change", async () => {
  const project = makeProject({
    ...config({ build: "echo built > ignored; echo built > stray" }),
    ".gitignore": "ignored\n",
    "a.test.js": asserts(""),
  });
  const result = await solve("Note it", { ...project.options, intent: "change", agentCommand: "cp ignored README.md" });
  expect(result.changed_files).toEqual(["README.md"]);
});

test("a check may name only a service that is declared", async () => {
  const project = makeProject(config({ checks: [{ command: "true", services: "cache" }], services: { db: {} } }));
  await expect(project.judge(NOTE)).rejects.toMatchObject({ hint: "Use one of: db." });
});

test.runIf(canIsolate && has("go"))(
  "a test that is added to a top package which cannot load proves nothing",
  async () => {
    const project = makeProject({
      "go.mod": "module desk\n\ngo 1.20\n\nrequire example.test/absent v1.0.0\n",
      "desk_test.go": 'package desk\n\nimport _ "example.test/absent"\n',
      "hours/hours_test.go": 'package hours\n\nimport "testing"\n\nfunc TestNothing(t *testing.T) {}\n',
    });
    const added = 'package desk\n\nimport "testing"\n\nfunc TestNew(t *testing.T) { t.Fail() }\n';
    expect(outcome(await project.judge({ "new_test.go": added }))).toMatch(/^UNPROVEN setup-failed/);
  },
);

test("a new test that fails just as all the old ones do is not blamed on the change", async () => {
  const failing = (words) => asserts(`throw new Error("${words}");`);
  const project = makeProject({ "a.test.js": failing("The store is locked.") });
  expect(outcome(await project.judge({ "b.test.js": failing("The store is locked.") }))).toMatch(/^UNPROVEN no-tests/);
  expect(outcome(await project.judge({ "b.test.js": failing("Wrong sum.") }))).toMatch(/^FALSIFIED new-test-fails/);
});
