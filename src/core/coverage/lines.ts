import { groupBy } from "../collections.js";
import { joinPath, nameOf } from "../paths.js";
import { type Coverage, type Report, record } from "./formats.js";

/** A statement that can run. `lastLine` ends its own text, before any block that it holds. */
export interface RunnableStatement {
  line: number;
  index: number;
  lastLine: number;
}

/**
 * A report's files, by their paths in the repository. It may have been written in any folder, on any machine, so a path
 * that is not there as it stands is matched by its ending, where only one file fits.
 */
export function placeReport({ coverage, sources }: Report, files: readonly string[], cwd = ""): Coverage {
  const byName = groupBy(files, nameOf);
  const placed: Coverage = new Map();
  for (const [given, hits] of coverage) {
    const path = joinPath(given.replaceAll("\\", "/"));
    if (/(^|\/)(node_modules|site-packages)\//.test(path)) continue;
    const namesakes = byName.get(nameOf(path)) ?? [];
    const spellings = [...sources.map((source) => joinPath(source.replaceAll("\\", "/"), path)), joinPath(cwd, path)];
    const [longest] = namesakes
      .filter((file) => spellings.some((spelling) => `/${spelling}`.endsWith(`/${file}`)))
      .sort((a, b) => b.length - a.length);
    const below = namesakes.filter((file) => file.endsWith(`/${path}`));
    const file = longest ?? (below.length === 1 ? below[0] : undefined);
    if (file !== undefined) record(placed, file, hits);
  }
  return placed;
}

/** Rounded down, so that a share which misses a threshold never reads as if it met it. */
export function percentOf(part: number, whole: number): number {
  return whole === 0 ? 100 : Math.floor((1000 * part) / whole) / 10;
}
