import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { lineRanges } from "../../src/checks/coverage/rules/statements.js";
import { parseDiagnostics } from "../../src/checks/lint/rules/parse.js";
import { parseCoverage } from "../../src/core/coverage/formats.js";
import { cut, damage, distinct, garbled, holds, phrase, some, word } from "./inputs.js";

const line = fc.integer({ min: 1, max: 500 });
const path = some(word, 3).map((names) => `${names.join("/")}.ts`);
const ending = fc.constantFrom("\n", "\r\n");

const each = (items, write) => items.map(write).join("");
const byFile = (files, write) => Object.fromEntries(files.map(([file, rows]) => [file, write(rows)]));
const COVERAGE = {
  lcov: (files) =>
    each(files, ([file, rows]) => `SF:${file}\n${each(rows, (row) => `DA:${row.join()}\n`)}end_of_record\n`),
  Cobertura: (files) =>
    `<coverage>\n${each(files, ([file, rows]) => `<class filename="${file}">${each(rows, ([at, count]) => `<line number="${at}" hits="${count}"/>\n`)}</class>`)}</coverage>`,
  "a Go profile": (files) =>
    `mode: count\n${each(files, ([file, rows]) => each(rows, ([at, count]) => `${file}:${at}.1,${at}.9 1 ${count}\n`))}`,
  "coverage.py": (files) =>
    JSON.stringify({
      files: byFile(files, (rows) => ({
        executed_lines: rows.flatMap(([at, count]) => (count > 0 ? at : [])),
        missing_lines: rows.flatMap(([at, count]) => (count > 0 ? [] : at)),
      })),
    }),
  Istanbul: (files) =>
    JSON.stringify(
      byFile(files, (rows) => ({
        statementMap: Object.fromEntries(rows.map(([at]) => [at, { start: { line: at } }])),
        s: Object.fromEntries(rows),
      })),
    ),
};

describe.each(Object.entries(COVERAGE))("coverage from %s", (_, write) => {
  const first = ([key]) => key;
  const counted = distinct(fc.tuple(path, distinct(fc.tuple(line, fc.constantFrom(0, 0, 1, 20)), first)), first);
  const hitsIn = (files) =>
    new Map(files.map(([file, rows]) => [file, new Map(rows.map(([at, count]) => [at, count > 0]))]));

  test("is read back, with CRLF or a byte-order mark", () => {
    holds(counted, ending, fc.constantFrom("", "\uFEFF"), (files, end, mark) => {
      expect(parseCoverage(mark + write(files).replaceAll("\n", end)).coverage).toEqual(hitsIn(files));
    });
  });

  test("cut anywhere, it says nothing untrue of a line", () => {
    holds(counted, fc.noBias(fc.nat()), (files, at) => {
      for (const [file, hits] of parseCoverage(cut(write(files), at))?.coverage ?? [])
        for (const [number, isHit] of hits) expect(isHit).toBe(hitsIn(files).get(file).get(number));
    });
  });

  test("garbled, it is a report or nothing", () => {
    holds(counted, damage, (files, edits) => {
      expect(parseCoverage(garbled(write(files), edits))?.coverage.size).not.toBe(0);
    });
  });
});

test("a Go profile with an endless block is damaged", () => {
  expect(parseCoverage("mode: set\na.go:1.1,999999999.1 1 1\n")).toBeNull();
});

test("ranges of lines stand for just those lines, however many", () => {
  const from = (start, end = start) => Array.from({ length: end - start + 1 }, (_, offset) => start + offset);
  holds(some(fc.nat(30), 20), (lines) => {
    const spelt = lineRanges(lines)
      .split(", ")
      .flatMap((range) => from(...range.split("-").map(Number)));
    expect(spelt).toEqual([...new Set(lines)].sort((a, b) => a - b));
  });
  expect(lineRanges(from(1, 50_000))).toBe("1-50000");
});

const DIAGNOSTICS = {
  tsc: (one) => `${one.path}(${one.line},5): ${one.message}`,
  compilers: (one) => `${one.path}:${one.line}:5: ${one.message}`,
  annotations: (one) => `::error title=,file=${one.path},line=${one.line},col=5::${one.message}`,
  rustc: (one) => `${one.message}\n  --> ${one.path}:${one.line}:5\n   |`,
  ESLint: (one) => `${one.path}\n  ${one.line}:5  ${one.message}\n`,
};

describe.each(Object.entries(DIAGNOSTICS))("diagnostics from %s", (_, write) => {
  const found = some(fc.record({ path, line, message: phrase.map((text) => `error ${text}`) }));

  test("are read back, with either line ending", () => {
    holds(found, ending, (all, end) => {
      expect(parseDiagnostics(all.map(write).join("\n").replaceAll("\n", end))).toEqual(
        all.map((one) => ({ ...one, message: one.message.replace(/\s+/g, " ") })),
      );
    });
  });

  test("damage to some loses none of those that follow", () => {
    holds(found, found, damage, (early, late, edits) => {
      const [broken, whole] = [garbled(early.map(write).join("\n"), edits), late.map(write).join("\n")];
      expect(parseDiagnostics(`${broken}\n${whole}`).slice(-late.length)).toEqual(parseDiagnostics(whole));
    });
  });
});
