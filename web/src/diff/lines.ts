// The lines of one file's hunks, with what tells a changed line from the one that it replaces.
import { diffWordsWithSpace } from "diff";

export interface Piece {
  text: string;
  /** The line that this one is paired with lacks it. */
  isEdit: boolean;
}

export interface DiffLine {
  kind: "hunk" | "same" | "removed" | "added";
  /** Its number in the old file, and in the new. */
  old: number | null;
  new: number | null;
  text: string;
  ending: "LF" | "CRLF" | "none";
}

const KINDS: Record<string, DiffLine["kind"]> = { " ": "same", "-": "removed", "+": "added" };

export const isChanged = ({ kind }: DiffLine): boolean => kind === "added" || kind === "removed";

export function linesOf(patch: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [oldNumber, newNumber] = [0, 0];
  const rows = patch.split("\n");
  for (const [index, row] of rows.entries()) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(row);
    const kind = lines.length > 0 ? KINDS[row.charAt(0)] : undefined;
    if (hunk) {
      [oldNumber, newNumber] = [Number(hunk[1]), Number(hunk[2])];
      lines.push({ kind: "hunk", old: null, new: null, text: row, ending: "LF" });
    } else if (kind) {
      const ending = rows[index + 1]?.startsWith("\\") ? "none" : row.endsWith("\r") ? "CRLF" : "LF";
      lines.push({
        kind,
        old: kind === "added" ? null : oldNumber++,
        new: kind === "removed" ? null : newNumber++,
        text: row.slice(1, ending === "CRLF" ? -1 : undefined),
        ending,
      });
    }
  }
  return lines;
}

/** Only then is the ending of a line worth a mark. */
export function mixesEndings(lines: readonly DiffLine[]): boolean {
  const endings = new Set(lines.flatMap(({ kind, ending }) => (kind === "hunk" ? [] : ending)));
  return endings.has("LF") && endings.has("CRLF");
}

/** The pieces of each changed line that has a counterpart. */
export function editsIn(lines: readonly DiffLine[]): Map<DiffLine, Piece[]> {
  const edits = new Map<DiffLine, Piece[]>();
  for (const [before, after] of blocksIn(lines).flatMap(pairsIn)) {
    const parts = diffWordsWithSpace(before.text, after.text);
    const without = (other: "added" | "removed"): Piece[] =>
      parts
        .filter((part) => !part[other])
        .map(({ value, added, removed }) => ({ text: value, isEdit: added || removed }));
    edits.set(before, without("added")).set(after, without("removed"));
  }
  return edits;
}

function blocksIn(lines: readonly DiffLine[]): DiffLine[][] {
  const blocks: DiffLine[][] = [[]];
  for (const line of lines) {
    if (isChanged(line)) blocks.at(-1)?.push(line);
    else blocks.push([]);
  }
  return blocks;
}

/** These two keep the work linear in the size of the diff. */
const MAX_DISTANCE = 12;
const MAX_CHARS = 500;
const MIN_LIKENESS = 0.4;

/** The most alike are paired first, and of those the nearest. */
function pairsIn(block: readonly DiffLine[]): [DiffLine, DiffLine][] {
  const side = (kind: DiffLine["kind"]): { line: DiffLine; at: number; words: Set<string> }[] =>
    block
      .filter((line) => line.kind === kind && line.text.length <= MAX_CHARS)
      .map((line, at) => ({ line, at, words: new Set(line.text.match(/[\p{L}\p{N}_]+|\S/gu)) }));
  const added = side("added");
  const candidates = side("removed").flatMap((before) =>
    added.slice(Math.max(0, before.at - MAX_DISTANCE), before.at + MAX_DISTANCE + 1).map((after) => ({
      pair: [before.line, after.line] as [DiffLine, DiffLine],
      likeness: likenessOf(before.words, after.words),
      distance: Math.abs(before.at - after.at),
    })),
  );
  const taken = new Set<DiffLine>();
  const pairs: [DiffLine, DiffLine][] = [];
  for (const { pair, likeness } of candidates.sort((a, b) => b.likeness - a.likeness || a.distance - b.distance)) {
    if (likeness < MIN_LIKENESS || pair.some((line) => taken.has(line))) continue;
    for (const line of pair) taken.add(line);
    pairs.push(pair);
  }
  return pairs;
}

/** From 0 to 1. Lines of white space alone are alike. */
function likenessOf(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return a.size + b.size === 0 ? 1 : (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size);
}
