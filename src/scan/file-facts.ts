import type { Place } from "../core/map/autonomy-map.js";
import { hasUnseenCallers } from "../languages/callers.js";
import { complexityOf, hasComplexity, nameOfFunction } from "../languages/complexity.js";
import { grammarOf, lineOf, withSyntax } from "../languages/syntax.js";
import { hashOf, mentionsIn, packed, unpacked } from "./words.js";

/** All that a scan needs from one file's text. */
export interface FileFacts {
  lines: number;
  complexity: number | null;
  worst: Place | null;
  /** The functions that nothing else in this file names. */
  unnamed: Place[];
  /** The hash of each of its words, packed. */
  words: string;
}

/** Larger files are generated. */
export const MAX_FILE_BYTES = 1_000_000;
/** To offer a function to other files is not to use it. */
const EXPORT_LIST = /^(?:module\.exports = |export )\{[\w\s,$]*\};?\r?$|^(?:module\.)?exports\.([\w$]+) = \1;?\r?$/gm;

/** A file that is not `rated` is read only for its words, and has no lines. */
export async function factsOf(path: string, bytes: Buffer, rated: boolean): Promise<FileFacts> {
  const text = rated ? bytes.toString() : "";
  const mentions = mentionsIn(text.includes("export") ? Buffer.from(text.replace(EXPORT_LIST, "")) : bytes);
  const plain: FileFacts = {
    lines: linesIn(text),
    complexity: null,
    worst: null,
    unnamed: [],
    words: packed(mentions.hashes),
  };
  const grammar = grammarOf(path);
  if (!rated || !hasComplexity(grammar) || text.length > MAX_FILE_BYTES) return plain;

  return withSyntax(grammar, text, (root) => {
    const { complexity, worst, outermost } = complexityOf(root, grammar);
    const unnamed = outermost.flatMap((node) => {
      const name = nameOfFunction(node);
      const hash = name === null ? null : hashOf(name);
      return name && hash !== null && mentions.countOf(hash) === 1 && !hasUnseenCallers(node, name, grammar)
        ? [{ name, line: lineOf(node) }]
        : [];
    });
    // A slice of a string keeps the whole alive, so the names are copied out.
    return { ...plain, ...structuredClone({ complexity, worst, unnamed }) };
  });
}

function linesIn(text: string): number {
  let count = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The functions that no other file names either. */
export function deadFunctions(files: ReadonlyMap<string, FileFacts>): (Place & { path: string })[] {
  const suspects = [...files].flatMap(([path, { unnamed }]) => unnamed.map((place) => ({ path, ...place })));
  const mentions = new Map(suspects.map(({ name }) => [hashOf(name), 0]));
  for (const { words } of files.values()) {
    for (const word of unpacked(words)) {
      const count = mentions.get(word);
      if (count !== undefined) mentions.set(word, count + 1);
    }
  }
  return suspects.filter(({ name }) => mentions.get(hashOf(name)) === 1);
}
