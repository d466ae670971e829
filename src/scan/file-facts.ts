import type { SymbolLocation } from "../core/map/autonomy-map.js";
import { languageOf } from "../languages/registry.js";
import { complexityOf, nameOfFunction } from "../languages/syntax/complexity.js";
import { parse } from "../languages/syntax/parse.js";
import { nullIfUnreadable } from "../languages/syntax/tree.js";

/** All that a scan needs from one file's text. */
export interface FileFacts {
  lines: number;
  complexity: number | null;
  worst: SymbolLocation | null;
  /** The functions that nothing else in this file names. */
  unreferenced: SymbolLocation[];
  /** Each of its words once, with spaces between. */
  words: string;
}

/** Larger files are generated. */
export const MAX_FILE_BYTES = 1_000_000;

const CALLED_IMPLICITLY = /^(main|init|constructor|toString|toJSON|valueOf|__\w+__)$/;

/** A file that is not `rated` is read only for its words, and has no lines. */
export async function factsOf(path: string, bytes: Buffer, rated: boolean): Promise<FileFacts> {
  const text = rated ? bytes.toString() : "";
  const language = rated ? languageOf(path) : null;
  // To offer a function to other files is not to use it.
  const offers = language?.symbols?.bareExports;
  const mentions = wordCounts(offers ? text.replace(offers, "") : bytes.toString());
  const plain: FileFacts = {
    lines: linesIn(text),
    complexity: null,
    worst: null,
    unreferenced: [],
    words: [...mentions.keys()].join(" "),
  };
  if (!language?.nodes.branch || text.length > MAX_FILE_BYTES) return plain;

  const measured = parse(language, path, text).then((root) => {
    const { complexity, worst, outermost } = complexityOf(root);
    const unreferenced = outermost.flatMap((node) => {
      const name = nameOfFunction(node);
      return name &&
        mentions.get(name) === 1 &&
        !CALLED_IMPLICITLY.test(name) &&
        language.hasUnseenCallers?.(node, name) === false
        ? [{ name, line: node.line }]
        : [];
    });
    // A slice of a string keeps the whole alive, so the names are copied out.
    return { ...plain, ...structuredClone({ complexity, worst, unreferenced }) };
  });
  return (await measured.catch(nullIfUnreadable)) ?? plain;
}

/** Words of fewer than three letters are too common for their absence to be seen. */
export function wordCounts(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of text.match(/[\w$]{3,}/g) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

function linesIn(text: string): number {
  let count = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The functions that no other file names either. */
export function deadFunctions(files: ReadonlyMap<string, FileFacts>): (SymbolLocation & { path: string })[] {
  const candidates = [...files].flatMap(([path, { unreferenced }]) =>
    unreferenced.map((place) => ({ path, ...place })),
  );
  const mentions = new Map(candidates.map(({ name }) => [name, 0]));
  for (const { words } of files.values()) {
    for (const word of words.split(" ")) {
      const count = mentions.get(word);
      if (count !== undefined) mentions.set(word, count + 1);
    }
  }
  return candidates.filter(({ name }) => mentions.get(name) === 1);
}
