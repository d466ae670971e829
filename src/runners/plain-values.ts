import type { RawResult } from "./runner.js";

const PLAIN = /^(-?\d+(\.\d+)?|true|false|"(\\.|[^"\\])*"|'(\\.|[^'\\])')$/;

/** Both sides of a failed equality, from the first pattern that finds them. Only some values print as their literals. */
export function comparedIn(message: string, patterns: readonly RegExp[]): Pick<RawResult, "compared"> {
  const sides = patterns.map((pattern) => pattern.exec(message)).find((match) => match !== null);
  return sides ? { compared: sides.slice(1).map((side) => (PLAIN.test(side.trim()) ? side.trim() : null)) } : {};
}
