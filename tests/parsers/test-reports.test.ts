import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hasFailed } from "../../src/core/verdict/test-run.js";
import { resultsOf as cargoResults } from "../../src/runners/cargo/results.js";
import { Transcript } from "../../src/runners/cargo/transcript.js";
import { GoEvents } from "../../src/runners/go/events.js";
import { resultsOf as goResults } from "../../src/runners/go/results.js";
import { openChannel } from "../../src/runners/helper-report.js";
import { resultsOfCases } from "../../src/runners/reports/cases.js";
import { parseJunit } from "../../src/runners/reports/junit.js";
import { TapReader } from "../../src/runners/reports/tap.js";
import {
  cut,
  damage,
  deliver,
  delivery,
  distinct,
  garbled,
  holds,
  jsonLines,
  outcome,
  phrase,
  some,
  word,
} from "./inputs.js";

const request = {
  check: { cwd: "" },
  project: { files: [], read: async () => null },
  workspace: { root: "/shop", scratch: mkdtempSync(join(tmpdir(), "parsers-")) },
  files: null,
  only: null,
  stopsAt: [],
  skip: [],
};
const channel = openChannel(request);
const reportFile = join(JSON.parse(readFileSync(channel.env.CBC_TEST_REQUEST, "utf8")).reports, "1.ndjson");

const escaped = (text) => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const junit = (tests, escape = escaped) => {
  const body = (status, said) =>
    ({ passed: "", skipped: "<skipped/>", failed: `<failure message="${escaped(said)}"/>` })[status];
  const cases = tests.map(
    ({ name, status, said }) => `<testcase name="${escape(name)}">${body(status, said)}</testcase>\n`,
  );
  return `<?xml version="1.0"?>\n<testsuite>\n${cases.join("")}</testsuite>\n`;
};

const FORMATS = {
  TAP: {
    name: phrase,
    write: (tests) =>
      `TAP version 13\n${tests
        .map(({ name, status, said }, at) => {
          const point = `ok ${at + 1} - ${name.replace(/[#\\]/g, "\\$&")}`;
          const failure = `not ${point}\n  ---\n  message: ${said}\n  output: |\n    ok 9 - quoted\n  ...\n`;
          return { passed: `${point}\n`, skipped: `${point} # SKIP\n`, failed: failure }[status];
        })
        .join("")}1..${tests.length}\n`,
    read(text, manner) {
      const reader = new TapReader();
      deliver(text, (line) => reader.readLine(line), manner);
      return reader.isTap ? reader.results() : [];
    },
  },
  JUnit: {
    name: word,
    write: junit,
    read(text, manner) {
      const { cases = [], isWhole } = parseJunit(text.replaceAll("\n", manner?.ending ?? "\n")) ?? {};
      return [...resultsOfCases(cases, request), ...(isWhole ? [] : [{ kind: "exit", status: "failed" }])];
    },
  },
  "Go's events": {
    name: word.map((name) => `Test${name}`),
    write: (tests) =>
      jsonLines(
        tests.flatMap(({ name, status, said }) =>
          [
            { Action: "run" },
            { Action: "output", Output: `    a_test.go:3: ${said}\n` },
            { Action: status.slice(0, 4) },
          ].map((event) => ({ ...event, Package: "shop", Test: name })),
        ),
      ),
    read(text, manner) {
      const events = new GoEvents();
      deliver(text, (line) => events.readLine(line), manner);
      return goResults(events, text, request);
    },
  },
  "Cargo's transcript": {
    name: word,
    write: (tests) =>
      [
        JSON.stringify({
          reason: "compiler-artifact",
          target: { kind: ["lib"], src_path: "/shop/src/lib.rs" },
          executable: "/target/shop-1",
        }),
        "     Running unittests src/lib.rs (/target/shop-1)",
        `running ${tests.length} tests`,
        ...tests.map(
          ({ name, status }) => `test ${name} ... ${{ passed: "ok", failed: "FAILED", skipped: "ignored" }[status]}`,
        ),
        "failures:",
        ...tests.filter(hasFailed).map(({ name, said }) => `---- ${name} stdout ----\n${said}\ntest ${name} ... ok`),
        "test result: FAILED. 0 passed\n",
      ].join("\n"),
    read(text, manner) {
      const transcript = new Transcript();
      deliver(text, (line) => transcript.readLine(line), manner);
      return cargoResults(transcript, request);
    },
  },
  "our reporters' lines": {
    name: phrase,
    write: (tests) =>
      jsonLines(
        tests.flatMap(({ name, status, said }) =>
          ["started", status].map((stage) => ({ file: "/shop/a.js", titles: [name], status: stage, message: said })),
        ),
      ),
    read(text, manner) {
      writeFileSync(reportFile, text.replaceAll("\n", manner?.ending ?? "\n"));
      return channel.results();
    },
  },
};

const suiteOf = (name) => distinct(fc.record({ name, status: outcome, said: phrase }), (one) => one.name);
const anywhere = fc.noBias(fc.nat());

describe.each(Object.entries(FORMATS))("%s", (_, { name, write, read }) => {
  const always = (...given) => fc.assert(fc.asyncProperty(suiteOf(name), ...given));

  test("what was written is read back, however it arrives", () =>
    always(delivery, async (tests, manner) => {
      const results = await read(write(tests), manner);
      expect(results.map(({ titles, status }) => `${titles.join()} ${status}`).sort()).toEqual(
        tests.map((one) => `${one.name} ${one.status}`).sort(),
      );
      for (const { name: title, said } of tests.filter(hasFailed))
        expect(results.find(({ titles }) => titles[0] === title).message).toContain(said);
    }));

  test("cut anywhere, it says so or passes no test that did not pass", () =>
    always(anywhere, async (tests, at) => {
      const results = await read(cut(write(tests), at));
      const passed = results.filter(({ kind, status }) => kind === "test" && status === "passed");
      if (results.some(({ kind }) => kind === "exit")) return;
      for (const { titles } of passed) expect(tests.find((one) => one.name === titles[0]).status).toBe("passed");
    }));

  test("garbled, it still gives only known outcomes", () =>
    always(damage, async (tests, edits) => {
      for (const { status } of await read(garbled(write(tests), edits)))
        expect(status).toMatch(/^(passed|failed|skipped)$/);
    }));
});

test("a cut TAP stream is never a pass", () => {
  holds(suiteOf(phrase), anywhere, (tests, at) => {
    const results = FORMATS.TAP.read(cut(FORMATS.TAP.write(tests).slice(0, -2), at));
    expect(results.length === 0 || results.some(hasFailed)).toBe(true);
  });
});

test("a cut JUnit file is never whole, even behind a whole one", () => {
  holds(suiteOf(phrase), anywhere, (tests, at) => {
    const part = cut(junit(tests).slice(0, -2), at);
    expect(parseJunit(part)?.isWhole ?? false).toBe(false);
    expect(parseJunit(junit(tests) + part).isWhole).toBe(!part.includes("<testsuite>"));
  });
});

test("JUnit keeps any name, and an ampersand that was not escaped hides no failure", () => {
  const bare = some(word).map((words) => words.join(" & "));
  for (const [name, escape] of [
    [phrase, escaped],
    [bare, String],
  ]) {
    holds(suiteOf(name), (tests) => {
      expect(parseJunit(junit(tests, escape)).cases.map((one) => [one.name, one.outcome === "failure"])).toEqual(
        tests.map((one) => [one.name, hasFailed(one)]),
      );
    });
  }
  expect(parseJunit("<testsuite><testcase><error><![CDATA[a && b]]>").cases[0].message).toContain("a && b");
});

test("no later event takes back the failure of a Go test", () => {
  holds(some(fc.constantFrom("run", "pass", "skip", "pause", "cont", "output")), (actions) => {
    const events = new GoEvents();
    for (const Action of ["fail", ...actions]) events.readLine(JSON.stringify({ Action, Package: "a", Test: "TestA" }));
    expect(events.packages.get("a").tests.get("TestA").state).toBe("failed");
  });
});
