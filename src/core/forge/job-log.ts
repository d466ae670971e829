// From the log of a CI job that failed to the part that says why.
import { firstLine, printable } from "../text.js";

/** What one failed check may say of itself. */
export const MAX_CHECK_DETAIL_CHARS = 6000;

const MAX_LINE_CHARS = 400;
const [LINES_BEFORE, LINES_AFTER] = [2, 10];
const GAP = "[…]";

/** GitLab puts the stream's number and kind after the time. */
const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z (?:\d\d[OE][ +])?/;
/** The runner's own marks, on GitHub and on GitLab. Before the step is the set-up, and after it the clean-up. */
const STEP_START = /^##\[group\]Run |section_start:\d+:step_script/;
const STEP_END = /^##\[error\]Process completed|section_end:\d+:step_script/;
const MARK = /section_(?:start|end):\d+:[\w.-]+(?:\[[^\]]*\])?\r?|^##\[(?:end)?group\]/g;
const FAILURE =
  /error\b|exception\b|\bfail(?:s|ed|ure|ing)?\b|\bassert|\bpanic|^Traceback|^E {2}|^\s*(?:not ok|[✗✘×●])/i;
const SUCCESS = /^\s*(?:[✓✔]|ok\b|(?:--- )?PASS\b)|\bPASSED\b|\.\.\. ok$/;

/** The step that failed. Of a long one, its end and the lines around its first failures. */
export function failureIn(log: string, maxChars: number): string {
  const lines = failedStep(log.split(/\r?\n/).map((line) => line.replace(TIMESTAMP, "")))
    // A progress bar draws each state over the last.
    .map((line) => printable(line.replace(MARK, "").split("\r").at(-1) ?? "").trimEnd())
    .filter((line) => line !== "")
    .map((line) => (line.length > MAX_LINE_CHARS ? firstLine(line, MAX_LINE_CHARS) : line));

  const kept = new Set<number>();
  let size = 0;
  const keep = (indexes: readonly number[], limit: number): void => {
    for (const index of indexes) {
      const line = lines[index];
      if (line === undefined || kept.has(index)) continue;
      if (size + line.length >= limit) return;
      size += line.length + 1;
      kept.add(index);
    }
  };
  const backwards = [...lines.keys()].reverse();
  const aroundFailures = lines.flatMap((line, index) =>
    FAILURE.test(line) && !SUCCESS.test(line)
      ? Array.from({ length: LINES_BEFORE + 1 + LINES_AFTER }, (_, offset) => index - LINES_BEFORE + offset)
      : [],
  );
  keep([0, ...backwards], maxChars / 4);
  keep(aroundFailures, maxChars);
  keep(backwards, maxChars);
  return lines.flatMap((line, index) => (kept.has(index) ? line : kept.has(index - 1) ? GAP : [])).join("\n");
}

function failedStep(lines: readonly string[]): string[] {
  const end = lines.findIndex((line) => STEP_END.test(line));
  if (end < 0) return [...lines];
  const upToEnd = lines.slice(0, end + 1);
  const start = upToEnd.findLastIndex((line) => STEP_START.test(line));
  return upToEnd.slice(Math.max(start, 0));
}
