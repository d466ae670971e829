import { type LineHits } from "../../../core/coverage/formats.js";
import { type RunnableStatement } from "../../../core/coverage/lines.js";

/** Whether each changed statement ran, by its first line. Blank lines, comments and what the report excludes do not count. */
export function changedStatements(
  hits: LineHits | undefined,
  statements: readonly RunnableStatement[],
  changed: ReadonlySet<number>,
): LineHits {
  const result: LineHits = new Map();
  for (const { line, lastLine } of statements) {
    const lines = Array.from({ length: lastLine - line + 1 }, (_, offset) => line + offset);
    // A file that no test loaded is in no report.
    const isHit = hits ? lines.map((own) => hits.get(own)).find((known) => known !== undefined) : false;
    if (isHit !== undefined && lines.some((own) => changed.has(own))) result.set(line, isHit);
  }
  return result;
}

/** As in "3-5, 9". */
export function lineRanges(lines: readonly number[]): string {
  const all = new Set(lines);
  const endOf = (line: number): number => {
    let end = line;
    while (all.has(end + 1)) end++;
    return end;
  };
  return [...all]
    .filter((line) => !all.has(line - 1))
    .sort((a, b) => a - b)
    .map((line) => (endOf(line) === line ? `${line}` : `${line}-${endOf(line)}`))
    .join(", ");
}
