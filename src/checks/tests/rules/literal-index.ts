// Finds the test literals that a key of the code stands for, without comparing every key with every literal.

import { groupBy, unique } from "../../../core/collections.js";
import type { Literal, LiteralValue, Span } from "../../../core/outline.js";

const LONGEST_GRAM = 16;
const GRAM_LENGTHS = [1, 2, 4, 8, LONGEST_GRAM];

/** A flag, a unit, a name or a symbol: code may well know these one by one. */
export function isKeyword(value: LiteralValue): boolean {
  return (
    typeof value === "string" &&
    (/^[!-/:-~]{1,24}$/.test(value) ||
      /^.$/u.test(value.replace(/\d/, "00")) ||
      /^[A-Za-z][A-Za-z_-]+\d{1,3}$/.test(value))
  );
}

const normalised = (value: LiteralValue): string => String(value).normalize().trim().toLowerCase();
const withoutPatternSyntax = (key: LiteralValue): string => normalised(key).replace(/^\^|\$$|\\(?=\W)/g, "");
const numberIn = (text: string): number => Number(text.replaceAll(",", "") || Number.NaN);
const gramsOf = (text: string, length: number): string[] =>
  Array.from({ length: text.length - length + 1 }, (_, at) => text.slice(at, at + length));

/** Whether a key is an input in another spelling: as a number, a pattern, in another case, or cut into its parts. */
export function answers(key: LiteralValue, input: LiteralValue): boolean {
  if (typeof key === "boolean" || typeof input === "boolean" || key === null || input === null) return false;
  const [plain, theirs] = [withoutPatternSyntax(key), normalised(input)];
  if (plain === theirs || (plain !== "" && Number(plain) === numberIn(theirs))) return true;
  if (typeof input !== "string" || !theirs) return false;
  return /^\d+$/.test(plain)
    ? theirs.split(/\D+/).includes(plain)
    : !isKeyword(plain) && theirs.includes(plain) && plain.length * 2 >= theirs.length;
}

/** Gives the values among these literals that a key `answers`. The index only narrows down the candidates. */
export function answeredAmong(literals: readonly Literal[]): (key: LiteralValue) => LiteralValue[] {
  const entries = unique(literals.map(({ value }) => value)).flatMap((value) => {
    const text = normalised(value);
    // A key that answers a text is at least half as long, so it is never looked up by much shorter pieces.
    const lengths = GRAM_LENGTHS.filter((length) => length === LONGEST_GRAM || 4 * length > text.length);
    const labels = [
      `text ${text}`,
      `number ${numberIn(text)}`,
      ...text.split(/\D+/).map((digits) => `digits ${digits}`),
      ...lengths.flatMap((length) => gramsOf(text, length)).map((gram) => `gram ${gram}`),
    ];
    return unique(labels).map((label) => ({ label, value }));
  });
  const index = groupBy(entries, ({ label }) => label);
  const under = (label: string): typeof entries => index.get(label) ?? [];
  const known = new Map<LiteralValue, LiteralValue[]>();

  return (key) => {
    if (!known.has(key)) {
      const plain = withoutPatternSyntax(key);
      // A text that holds the key holds all of its pieces, so those that hold the rarest are enough to ask.
      const [holders = []] = /^\d+$/.test(plain)
        ? [under(`digits ${plain}`)]
        : gramsOf(plain, GRAM_LENGTHS.findLast((length) => length <= plain.length) ?? 1)
            .map((gram) => under(`gram ${gram}`))
            .sort((a, b) => a.length - b.length);
      const equal = Number.isNaN(Number(plain)) ? [] : under(`number ${Number(plain)}`);
      const values = unique([...under(`text ${plain}`), ...equal, ...holders].map(({ value }) => value));
      known.set(
        key,
        values.filter((value) => answers(key, value)),
      );
    }
    return known.get(key) ?? [];
  };
}

/** The literals that no span encloses. */
export function outside(spans: readonly Span[], literals: readonly Literal[]): Literal[] {
  const enclosed = new Set<Literal>();
  const waiting = spans.toSorted((a, b) => b.start - a.start);
  let end = -1;
  for (const literal of literals.toSorted((a, b) => a.start - b.start)) {
    while ((waiting.at(-1)?.start ?? Number.POSITIVE_INFINITY) <= literal.start)
      end = Math.max(end, waiting.pop()?.end ?? end);
    if (literal.end <= end) enclosed.add(literal);
  }
  return literals.filter((literal) => !enclosed.has(literal));
}
