// Whether a file holds the plain text of another that git stores encrypted.
import { groupBy, sum } from "../collections.js";

/** A shorter line, such as a closing bracket, is in any file. */
const MIN_LINE_CHARS = 8;
/** Fewer lines may be the same by chance, as imports are. */
const MIN_EXCERPT_LINES = 5;

export type Lines = ReadonlySet<string>;

export function linesOf(content: Buffer): Lines {
  const lines = content.toString("latin1").split("\n");
  return new Set(lines.map((line) => line.trim()).filter((line) => line.length >= MIN_LINE_CHARS));
}

/** The lines that a filter hides. There are none if it leaves most of the file readable, as one that tidies does. */
export function hiddenLines(decoded: Buffer, stored: Buffer): Lines {
  const lines = linesOf(decoded);
  const hidden = without(lines, linesOf(stored));
  return sizeOf(hidden) * 2 > sizeOf(lines) ? hidden : new Set();
}

/**
 * Gives a test of the lines that were added to a file. It names each encrypted file of which they are a copy or an
 * excerpt. A line that several encrypted files share, such as a licence, is no sign of an excerpt.
 */
export function plainTextFinder(encrypted: ReadonlyMap<string, Lines>): (added: Lines) => string[] {
  const sizes = new Map([...encrypted].map(([path, lines]) => [path, sizeOf(lines)]));
  const places = [...encrypted].flatMap(([path, lines]) => [...lines].map((line) => ({ path, line })));
  const owners = groupBy(places, ({ line }) => line);

  return (added) => {
    const found = [...added].flatMap((line) => owners.get(line) ?? []);
    const addedSize = sizeOf(added);
    return [...groupBy(found, ({ path }) => path)].flatMap(([path, shared]) => {
      const lines = shared.map(({ line }) => line);
      const own = lines.filter((line) => owners.get(line)?.length === 1);
      const isCopy = sizeOf(lines) * 2 > (sizes.get(path) ?? 0);
      const isExcerpt = own.length >= MIN_EXCERPT_LINES && sizeOf(own) * 2 > addedSize;
      return isCopy || isExcerpt ? [path] : [];
    });
  };
}

export function without(lines: Lines, others: Lines): Lines {
  return new Set([...lines].filter((line) => !others.has(line)));
}

function sizeOf(lines: Iterable<string>): number {
  return sum([...lines].map(({ length }) => length));
}
