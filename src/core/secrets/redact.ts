// Hides secrets in output. Goals and code never pass through here on their way to an agent or a commit.
import { unique } from "../collections.js";
import { formsOf } from "./known.js";
import { filesInPatch, findSuspects } from "./scan.js";
import type { Span } from "./shapes.js";
import { HIDDEN, MIN_SECRET_CHARS } from "./values.js";

export type Redactor = (text: string) => string;

/** Where we, or a test runner, left text out. */
const CUT = /(\n\[… \d+ \w+ cut …\]\n|…|\.{3,}|\[\d+ chars\])/;

/** Hides these secrets, what a cut has left of one, and anything that reads like a credential. It takes linear time. */
export function redactor(secrets: readonly string[]): Redactor {
  const known = unique(secrets.flatMap(formsOf));
  return (whole) => {
    const parts = filesInPatch(whole).map(({ path, text }) =>
      hide(text, [...occurrences(text, known), ...findSuspects(text, path)]),
    );
    return withoutStumps(parts.join(""), known);
  };
}

/** Hides these values, and nothing else. */
export function hideValues(text: string, values: readonly string[]): string {
  return hide(text, occurrences(text, values));
}

function occurrences(text: string, values: readonly string[]): Span[] {
  const spans: Span[] = [];
  for (const value of values)
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length))
      spans.push({ start, end: start + value.length });
  return spans;
}

function hide(text: string, spans: Span[]): string {
  let shown = "";
  let hiddenUpTo = 0;
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= hiddenUpTo) shown += text.slice(hiddenUpTo, start) + HIDDEN;
    hiddenUpTo = Math.max(hiddenUpTo, end);
  }
  return shown + text.slice(hiddenUpTo);
}

function withoutStumps(text: string, secrets: readonly string[]): string {
  if (secrets.length === 0) return text;
  const longestOverlap = (measure: (secret: string) => number): number =>
    secrets.reduce((most, secret) => Math.max(most, measure(secret)), 0);
  // The marks of the cuts are at the odd places.
  const pieces = text.split(CUT).map((piece, at, { length }) => {
    if (at % 2 === 1) return piece;
    const start = at > 0 ? longestOverlap((secret) => overlap(secret, piece)) : 0;
    const end = at < length - 1 ? longestOverlap((secret) => overlap(piece, secret)) : 0;
    return `${start > 0 ? HIDDEN : ""}${piece.slice(start, piece.length - end)}${end > 0 ? HIDDEN : ""}`;
  });
  return pieces.join("");
}

/** How many characters both end `first` and start `second`. Fewer than make a secret count as none. */
function overlap(first: string, second: string): number {
  if (second.length < MIN_SECRET_CHARS) return 0;
  const seed = second.slice(0, MIN_SECRET_CHARS);
  for (let at = first.indexOf(seed, first.length - second.length); at >= 0; at = first.indexOf(seed, at + 1))
    if (second.startsWith(first.slice(at))) return first.length - at;
  return 0;
}

/** Keys whose values are output, or prose about it. The others say what to do, run or find, and must stay as they are. */
const FREE_TEXT =
  /^(answer|problem|summary|message|hint|detail|reasons?|test|counterexample|not_checked|metadata|comments|(old|new)_expectation)$/;

export function redactFreeText<T>(value: T, redact: Redactor, isFree = false): T {
  if (typeof value === "string") return (isFree ? redact(value) : value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => redactFreeText(item, redact, isFree)) as T;
  if (value === null || typeof value !== "object") return value;
  const members = Object.entries(value).map(([key, member]) => [
    key,
    redactFreeText(member, redact, isFree || FREE_TEXT.test(key)),
  ]);
  return Object.fromEntries(members) as T;
}
