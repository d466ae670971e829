import type { RawResult } from "./runner.js";

const PLAIN = /^(-?\d+(\.\d+)?|true|false|"(\\.|[^"\\])*"|'(\\.|[^'\\])')$/;
/** Patterns with two open ends take the square of a line's length, and no plain value is this long. */
const LONG_LINE = /^.{2000}[^]*/m;

/** Both sides of a failed equality, from the first pattern that finds them. Only some values print as their literals. */
export function comparedIn(message: string, patterns: readonly RegExp[]): Pick<RawResult, "compared"> {
  const start = message.replace(LONG_LINE, "");
  const sides = patterns.map((pattern) => pattern.exec(start)).find((match) => match !== null);
  return sides ? { compared: sides.slice(1).map((side) => (PLAIN.test(side.trim()) ? side.trim() : null)) } : {};
}
