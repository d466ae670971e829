import { describe, expect, test } from "vitest";
import { parseJunit } from "../../src/runners/reports/junit.js";
import { TapReader } from "../../src/runners/reports/tap.js";
import { testBed } from "../support/runners.js";

const suite = (cases) => `<testsuite name="all" tests="99">${cases}</testsuite>`;

describe("JUnit XML", () => {
  test.each([
    ["", "passed"],
    ["<flakyFailure/><system-out>error</system-out>", "passed"],
    ["<skipped/>", "skipped"],
    ["<failure/><skipped/>", "failure"],
    ["<error/><failure/>", "error"],
    ["<properties><failure/></properties>", "passed"],
  ])("a case with %j is %s", (children, outcome) => {
    expect(parseJunit(suite(`<testcase name="a">${children}</testcase>`)).cases).toMatchObject([{ outcome }]);
  });

  test("declared entities are not expanded", () => {
    const xml = `<!DOCTYPE t [<!ENTITY big "expanded">]>${suite('<testcase name="&big; &lt;"/>')}`;
    expect(parseJunit(xml).cases[0].name).toBe("&big; <");
  });

  test("a cut file and other XML are told apart from a report", () => {
    expect(parseJunit('<testsuite><testcase name="a"/>').isWhole).toBe(false);
    expect(parseJunit("<project><testcase/></project>")).toBeNull();
  });
});

describe("TAP", () => {
  const read = (text) => {
    const reader = new TapReader();
    for (const line of text.split("\n")) reader.readLine(line);
    return reader.isTap
      ? reader.results().map(({ kind, titles, status }) => `${titles.join("/") || kind} ${status}`)
      : null;
  };

  test.each([
    ["1..3\nok 1 - a # time=3ms\nnot ok 2 b # TODO\nok 3", ["a passed", "b skipped", "test 3 passed"]],
    ["    ok 1 - a\n    not ok 2 - b\n    1..2\nnot ok 1 - all\n1..1", ["all/a passed", "all/b failed"]],
    ["    ok 1 - a\nnot ok 1 - all\n1..1", ["all/a passed", "all failed"]],
    ["1..1\nnot ok 1 - a\n  ---\n  output: |\n    ok 7 - quoted\n  ...", ["a failed"]],
    ["1..1\nok 1 - a\n1..1\nok 1 - b", ["a passed", "b passed"]],
    ["1..2\nok 1 - a", ["a passed", "exit failed"]],
    ["TAP version 13\nok 1 - a", ["a passed", "exit failed"]],
    ["1..1\nok 1 - a\nBail out! no disk", ["a passed", "exit failed"]],
    ["ok\nok then", null],
  ])("%j", (text, expected) => expect(read(text)).toEqual(expected));
});

test("declared reports must be fresh, and excuse no failing exit code", async () => {
  const bed = await testBed({ "old.xml": suite('<testcase name="stale"/>') });
  const write = (xml) => `mkdir -p out; echo '${xml}' > out/report.xml`;
  const states = async (command) => (await bed.run({}, { command, runner: "reports", reports: ["**/*.xml"] })).states;
  expect(await states(`${write(suite('<testcase name="a"/>'))}; false`)).toEqual({
    "::all::a": "passed",
    "(exit)": "exit failed",
  });
  expect(await states("true")).toEqual({});
  expect(await states("false")).toEqual({ "": "load failed" });
});
