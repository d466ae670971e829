import fc from "fast-check";
import { LineSplitter } from "../../src/system/process/output.js";

/** Takes the arguments of `fc.property`. */
export const holds = (...given) => fc.assert(fc.property(...given));

export const word = fc.stringMatching(/^[a-z][a-z0-9_]{0,7}$/);
export const some = (item, maxLength = 6) => fc.array(item, { minLength: 1, maxLength });
export const distinct = (item, selector) => fc.uniqueArray(item, { minLength: 1, maxLength: 6, selector });
export const outcome = fc.constantFrom("passed", "failed", "skipped");

const MARKS = Array.from("ab1 .,:;-#&<>\"'\\/()[]{}|$*=%@é😀\u2028");
/** One line, rich in what formats give a meaning to. */
export const phrase = fc.string({ unit: fc.constantFrom(...MARKS), maxLength: 12 }).map((text) => `x${text}z`);

export const cut = (text, at) => text.slice(0, at % (text.length + 1));

const noise = fc.constantFrom("", "\n", "\r", "\t", "\0", "9999999999", "constructor", "__proto__", ...MARKS);
/** A few edits, for `garbled`. */
export const damage = some(fc.tuple(fc.noBias(fc.nat()), fc.nat(8), noise), 4);

export function garbled(text, edits) {
  return edits.reduce((result, [place, length, put]) => {
    const start = cut(result, place);
    return start + put + result.slice(start.length + length);
  }, text);
}

/** How lines may reach us: with either ending, and in chunks that split characters. */
export const delivery = fc.record({ ending: fc.constantFrom("\n", "\r\n"), bytes: fc.integer({ min: 1, max: 200 }) });

export function deliver(text, onLine, { ending = "\n", bytes = 65_536 } = {}) {
  const all = Buffer.from(text.replaceAll("\n", ending));
  const splitter = new LineSplitter(onLine);
  for (let at = 0; at < all.length; at += bytes) splitter.add(all.subarray(at, at + bytes));
  splitter.end();
}

export const jsonLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
