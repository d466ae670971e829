// Reads coverage reports. Lines are counted from their own records, never from a report's totals.
import { SaxesParser } from "saxes";
import { z } from "zod";

/** For each line that can run, whether it did. */
export type LineHits = Map<number, boolean>;
/** By the path of each file. */
export type Coverage = Map<string, LineHits>;

/** A line that any record shows to have run has run. */
export function record(coverage: Coverage, path: string, lines: Iterable<readonly [number, boolean]>): void {
  const hits = coverage.get(path) ?? new Map<number, boolean>();
  for (const [line, isHit] of lines) hits.set(line, isHit || hits.get(line) === true);
  coverage.set(path, hits);
}

export interface Report {
  /** With paths as the report spells them. */
  coverage: Coverage;
  /** The folders that those paths may be relative to. */
  sources: string[];
}

/** lcov, Cobertura, coverage.py's JSON, Istanbul's JSON or a Go profile. Null for anything else, or a damaged report. */
export function parseCoverage(given: string): Report | null {
  const text = given.replace(/^\uFEFF/, "").trimStart();
  const report: Report = { coverage: new Map(), sources: [] };
  const read = text.startsWith("<")
    ? cobertura
    : text.startsWith("{")
      ? json
      : text.startsWith("mode:")
        ? goProfile
        : lcov;
  try {
    read(text, report);
  } catch {
    return null;
  }
  return report.coverage.size > 0 ? report : null;
}

function lcov(text: string, { coverage }: Report): void {
  let path: string | null = null;
  for (const row of text.split(/\r?\n/)) {
    const [, line, count] = /^DA:(\d+),(-?[\d.e+]+)/.exec(row) ?? [];
    if (row.startsWith("SF:")) path = row.slice(3).trim();
    else if (path !== null && line) record(coverage, path, [[Number(line), Number(count) > 0]]);
  }
}

/** A damaged number could otherwise ask for all of our memory. */
const MAX_BLOCK_LINES = 100_000;

function goProfile(text: string, { coverage }: Report): void {
  for (const [, path = "", first, last, statements, count] of text.matchAll(
    /^(.+):(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d+)\r?$/gm,
  )) {
    const length = statements === "0" ? 0 : Number(last) - Number(first) + 1;
    if (length > MAX_BLOCK_LINES) throw new RangeError("no block is this long");
    record(
      coverage,
      path,
      Array.from({ length }, (_, offset) => [Number(first) + offset, count !== "0"] as const),
    );
  }
}

function cobertura(text: string, { coverage, sources }: Report): void {
  const parser = new SaxesParser();
  let path: string | undefined;
  let element = "";
  parser.on("opentag", ({ name, attributes }) => {
    element = name;
    if (name === "class") path = attributes.filename;
    if (name === "line" && path) record(coverage, path, [[Number(attributes.number), Number(attributes.hits) > 0]]);
  });
  parser.on("text", (content) => {
    if (element === "source" && content.trim() !== "") sources.push(content.trim());
  });
  parser.write(text).close();
}

const CoveragePy = z.object({
  files: z.record(z.string(), z.object({ executed_lines: z.array(z.int()), missing_lines: z.array(z.int()) })),
});
const Istanbul = z.record(
  z.string(),
  z.object({
    statementMap: z.record(z.string(), z.object({ start: z.object({ line: z.int() }) })),
    s: z.record(z.string(), z.number()),
  }),
);

function json(text: string, { coverage }: Report): void {
  const data: unknown = JSON.parse(text);
  const python = CoveragePy.safeParse(data);
  if (python.success) {
    for (const [path, { executed_lines, missing_lines }] of Object.entries(python.data.files)) {
      record(
        coverage,
        path,
        missing_lines.map((line) => [line, false]),
      );
      record(
        coverage,
        path,
        executed_lines.map((line) => [line, true]),
      );
    }
    return;
  }
  for (const [path, { statementMap, s }] of Object.entries(Istanbul.parse(data))) {
    record(
      coverage,
      path,
      Object.entries(statementMap).map(([id, { start }]) => [start.line, (s[id] ?? 0) > 0]),
    );
  }
}
