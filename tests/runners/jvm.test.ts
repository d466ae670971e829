// tests/real-projects/jvm.test.ts runs the real tools.
import { expect, test } from "vitest";
import { compileErrorsIn, resultsOfTests } from "../../src/runners/jvm/jvm.js";
import { maven } from "../../src/runners/jvm/maven.js";
import { buildFailuresIn } from "../../src/runners/jvm/maven-failures.js";
import { withoutLogins } from "../../src/runners/jvm/settings.js";
import { scratchFolder } from "../support/project.js";

const FILES = ["api/src/test/java/shop/CartTest.java", "web/src/test/kotlin/CartTest.kt"];

test.each([
  ["api", "shop.CartTest", "adds", FILES[0], ["CartTest", "adds"]],
  ["api", "shop.CartTest$Empty", "adds(int[], String)[2]", FILES[0], ["CartTest", "Empty", "adds", "[2]"]],
  ["api", "shop.CartTest", "adds[0: f(1)]", FILES[0], ["CartTest", "adds", "[0: f(1)]"]],
  ["api", "shop.CartTest", "adds{int}[1]", FILES[0], ["CartTest", "adds", "[1]"]],
  ["web", "shop.CartTest", "adds two items()", FILES[1], ["CartTest", "adds two items"]],
  ["api", "shop.CartTest", "initializationError", FILES[0], []],
  ["api", "made.Up", "adds", null, ["made.Up", "adds"]],
])("in %s, %s and %s", (module, className, name, file, titles) => {
  const tests = [{ module, className, name, status: "failed", message: "" }];
  expect(resultsOfTests(tests, { project: { files: FILES } })).toMatchObject([{ file, titles }]);
});

test.each([
  [
    "[ERROR] /w/api/A.java:[3,47] cannot find symbol\n  symbol:   variable c",
    "3:47: error: cannot find symbol: variable c",
  ],
  [
    "/w/api/A.java:3: error: cannot find symbol\n  a + c;\n      ^\n  symbol: class C",
    "3:1: error: cannot find symbol: class C",
  ],
  ["/w/api/A.java:3: error: ';' expected\n/w/api/B.java:4: error: x\n  symbol: y", "3:1: error: ';' expected"],
  ["/w/api/A.java:3: warning: [removal] old", undefined],
])("the compiler's %j", (output, error) => {
  expect(compileErrorsIn(output, "/w", ["", "api"]).get("api")?.[0]).toBe(error && `api/A.java:${error}`);
});

const goal = (why) => `[ERROR] Failed to execute goal a:b:1:test (default) on project shop-api: ${why}`;
const ran = (status) => [{ kind: "test", status, file: FILES[0], titles: ["adds"] }];

test.each([
  [goal("There are test failures."), ran("failed"), []],
  [goal("There are test failures."), ran("passed"), ["exit api"]],
  [`${goal("Compilation failure")}\n[ERROR] /w/api/A.java:[3,4] no`, [], ["load api"]],
  ["[ERROR] Failed to execute goal on project shop-api: Could not resolve dependencies", [], ["load api"]],
  ["[ERROR] The forked VM terminated without properly saying goodbye.", ran("failed"), ["exit null"]],
  [`${goal("")}\n[ERROR] There was an error in the forked process`, ran("passed"), ["exit api", "exit null"]],
  ["[ERROR]   ClientTest.connects:12 There was a timeout on the socket", ran("failed"), []],
  [goal("The forked VM terminated"), [{ ...ran("failed")[0], crashed: true }], []],
])("Maven's %j", (output, tests, expected) => {
  const failures = buildFailuresIn(output, tests, new Map([["api", "shop-api"]]), "/w");
  expect(failures.map(({ kind, file }) => `${kind} ${file}`)).toEqual(expected);
});

test("Maven's settings lose every login, and keep the mirrors", () => {
  const mirrors = (url) => `<mirrors><mirror><id>own</id><url>${url}</url></mirror></mirrors>`;
  const settings = `<settings><servers><server><password>a</password></server></servers><!-- <mirrors>b</mirrors> -->
    <proxies><proxy><password>c</password></proxy></proxies>${mirrors("https://me:d@example.invalid/m2?token=e")}
    <profiles><profile><properties><passphrase>f</passphrase></properties></profile></profiles></settings>`;
  expect(withoutLogins(settings)).toBe(
    `<settings>${mirrors("https://example.invalid/m2")}<profiles><profile></profile></profiles></settings>\n`,
  );
});

async function mavenCommand(request) {
  const folder = scratchFolder();
  const { command } = await maven.prepare({
    check: { origin: "detected", cwd: "", env: {}, reports: [] },
    command: "mvn test",
    project: { files: FILES },
    workspace: { hostRoot: folder, scratch: folder, env: {} },
    only: null,
    stopsAt: [],
    skip: [],
    ...request,
  });
  return command;
}

test.each([
  [null, false],
  [[FILES[0]], true],
])("asked for %j, Maven skips the plugins that only inspect: %s", async (files, isSkipped) => {
  const command = await mavenCommand({ files });
  expect(["enforcer", "jacoco"].map((name) => command.includes(`-D${name}.skip=true`))).toEqual([isSkipped, isSkipped]);
});

const [adds, takes, row] = ["adds", "takes", "[1]"].map((id) => ({ id, file: FILES[0], titles: ["Cart", id] }));

test.each([
  ["the likely failures alone", { only: [adds], stopsAt: [adds] }, 1],
  ["another test too", { only: [adds, takes], stopsAt: [adds] }, 0],
  ["a test that it cannot name", { only: [adds, row], stopsAt: [adds, row] }, 0],
  ["a whole class", { stopsAt: [adds] }, 0],
  ["a test again", { only: [adds] }, 0],
  ["its command's own choice", { only: [adds], stopsAt: [adds], command: "mvn test -Dtest=*Test" }, 0],
])(
  "Maven stops at the first failure only if that must be a likely one, and here runs %s",
  async (_, request, count) => {
    expect(await mavenCommand({ files: [FILES[0]], ...request })).toContain(`skipAfterFailureCount=${count}`);
  },
);
