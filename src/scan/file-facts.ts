import type { Place } from "../core/map/autonomy-map.js";
import { hasUnseenCallers } from "../languages/callers.js";
import { complexityOf, hasComplexity, nameOfFunction } from "../languages/complexity.js";
import { grammarOf, lineOf, withSyntax } from "../languages/syntax.js";

/** All that a scan needs from one file's text. */
export interface FileFacts {
  lines: number;
  complexity: number | null;
  worst: Place | null;
  /** The functions that nothing else in this file names. */
  unnamed: Place[];
  /** Each word of the file once, with spaces between. */
  words: string;
}

/** Larger files are generated. */
export const MAX_FILE_BYTES = 1_000_000;
/** Shorter names are too common for their absence to be seen. */
const WORD = /[A-Za-z_$][\w$]{2,}/g;
/** To offer a function to other files is not to use it. */
const EXPORT_LIST = /^(?:module\.exports = |export )\{[\w\s,$]*\};?\r?$|^(?:module\.)?exports\.([\w$]+) = \1;?\r?$/gm;

/** A file that is not `rated` is read only for its words. */
export async function factsOf(path: string, text: string, rated: boolean): Promise<FileFacts> {
  const uses = rated ? text.replace(EXPORT_LIST, "") : text;
  const mentions = mentionsIn(uses);
  const plain: FileFacts = {
    lines: linesIn(text),
    complexity: null,
    worst: null,
    unnamed: [],
    words: [...mentions.keys()].join(" "),
  };
  const grammar = grammarOf(path);
  if (!rated || !hasComplexity(grammar) || text.length > MAX_FILE_BYTES) return plain;

  return withSyntax(grammar, text, (root) => {
    const { complexity, worst, outermost } = complexityOf(root, grammar);
    const unnamed = outermost.flatMap((node) => {
      const name = nameOfFunction(node);
      return name && mentions.get(name)?.isRepeated === false && !hasUnseenCallers(node, name, grammar)
        ? [{ name, line: lineOf(node) }]
        : [];
    });
    // A slice of a string keeps the whole alive, so the names are copied out.
    return { ...plain, ...structuredClone({ complexity, worst, unnamed }) };
  });
}

function mentionsIn(text: string): Map<string, { isRepeated: boolean }> {
  const mentions = new Map<string, { isRepeated: boolean }>();
  for (const word of text.match(WORD) ?? []) {
    const known = mentions.get(word);
    if (known) known.isRepeated = true;
    else mentions.set(word, { isRepeated: false });
  }
  return mentions;
}

function linesIn(text: string): number {
  let count = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The functions that no other file names either. */
export function deadFunctions(files: ReadonlyMap<string, FileFacts>): (Place & { path: string })[] {
  const mentions = new Map(
    [...files.values()].flatMap(({ unnamed }) => unnamed.map(({ name }): [string, number] => [name, 0])),
  );
  for (const { words } of files.values()) {
    for (const word of words.split(" ")) {
      const count = mentions.get(word);
      if (count !== undefined) mentions.set(word, count + 1);
    }
  }
  return [...files].flatMap(([path, { unnamed }]) =>
    unnamed.filter(({ name }) => mentions.get(name) === 1).map((place) => ({ path, ...place })),
  );
}
