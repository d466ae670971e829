import type { RawResult } from "../runner.js";

interface Point {
  indent: number;
  title: string;
  status: "passed" | "failed" | "skipped";
  message: string;
  subtests: Point[];
}

const POINT = /^( *)(not )?ok(?: +(\d+))?(?: +(?:- *)?(.*))?$/s;
const DIRECTIVE = /(?<!\\)# *(skip\w*|todo)\b/i;
const MAX_MESSAGE_CHARS = 8000;
/** A hundred levels. Tests that lie deeper count as of that level. */
const MAX_INDENT = 400;

/** Reads TAP a line at a time, from among whatever else a command prints. Streams may follow one another. */
export class TapReader {
  private readonly points: Point[] = [];
  private isVersioned = false;
  private planned: number | null = null;
  private bailOut: string | null = null;
  /** The line that will close the block of YAML that we are in. */
  private blockEnd: string | null = null;
  private lastWasPoint = false;

  readLine(line: string): void {
    const followsPoint = this.lastWasPoint;
    this.lastWasPoint = false;
    const [, indent, failed, number, description = ""] = POINT.exec(line) ?? [];
    if (this.blockEnd !== null && /^(\s|$)/.test(line)) {
      if (line.trimEnd() === this.blockEnd) this.blockEnd = null;
      else if (!/^\s*duration_ms:/.test(line)) this.addToMessage(line.trim());
      return;
    }
    this.blockEnd = null;
    if (indent !== undefined) this.add(Math.min(indent.length, MAX_INDENT), failed !== undefined, number, description);
    else if (followsPoint && /^ +---\s*$/.test(line)) this.blockEnd = line.trimEnd().replace("---", "...");
    else if (/^TAP version \d+/.test(line)) this.isVersioned = true;
    else if (/^1\.\.\d+\s*(#|$)/.test(line)) this.planned = (this.planned ?? 0) + Number.parseInt(line.slice(3), 10);
    else if (/^\s*Bail out!/.test(line)) this.bailOut ??= line.trim();
    else if (/^\s*#(?! Subtest)/.test(line)) this.addToMessage(line.replace(/^\s*#\s*/, ""));
  }

  /** Many scripts print "ok" without meaning TAP, so a version or a plan is required. */
  get isTap(): boolean {
    return this.points.length > 0 && (this.isVersioned || this.planned !== null);
  }

  results(): RawResult[] {
    const tests = this.points.flatMap((point) => leavesOf(point, []));
    const count = this.points.filter(({ indent }) => indent === 0).length;
    const shortfall =
      this.planned === null
        ? "The TAP stream ended with no plan."
        : `${this.planned} tests were planned, and ${count} ran.`;
    const message = this.bailOut ?? (count === this.planned ? null : shortfall);
    return message === null ? tests : [...tests, { kind: "exit", status: "failed", file: null, titles: [], message }];
  }

  private add(indent: number, failed: boolean, number: string | undefined, description: string): void {
    // Subtests come before the point that sums them up.
    const subtests = this.points.splice(this.points.findLastIndex((point) => point.indent <= indent) + 1);
    const written = description.split(/(?<!\\)# *(?:skip|todo|time=)/i)[0]?.replace(/ in \d+m?s$/, "") ?? "";
    const title = written.trim().replace(/\\([#\\])/g, "$1") || `test ${number ?? this.points.length + 1}`;
    const status = DIRECTIVE.test(description) ? "skipped" : failed ? "failed" : "passed";
    this.points.push({ indent, title, status, message: "", subtests });
    this.lastWasPoint = true;
  }

  private addToMessage(line: string): void {
    const point = this.points.at(-1);
    if (point?.status === "failed" && point.message.length < MAX_MESSAGE_CHARS) point.message += `${line}\n`;
  }
}

function leavesOf({ title, status, message, subtests }: Point, outer: readonly string[]): RawResult[] {
  const titles = [...outer, title];
  const inner = subtests.flatMap((point) => leavesOf(point, titles));
  const failsItself = status === "failed" && !inner.some((test) => test.status === "failed");
  if (inner.length > 0 && !failsItself) return inner;
  const headline = /^(?:error|message): (?![|>])(.+)/m.exec(message)?.[1];
  const why = failsItself ? { message: [headline ?? [], message || "not ok"].flat().join("\n") } : {};
  return [...inner, { kind: "test", status, file: null, titles, ...why }];
}
