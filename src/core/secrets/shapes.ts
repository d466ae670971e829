// Credentials that can be told by their form alone. Every pattern here must take linear time, and bound its
// repeats: V8 keeps each on a stack.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";
import { keyAsText } from "./key-files.js";
import { isWords, looksRandom } from "./values.js";

/** Where a credential lies in a text. */
export interface Span {
  start: number;
  end: number;
}

/**
 * The first five report more than the credential, such as a whole URL or file, so the patterns below stand in for them.
 * The last would let a comment in the change turn the scan off.
 */
const UNUSED = /-(aws|gcp|basicauth|database-connection-string|privatekey|filter-comments)$/;
const SCANNERS = rules.filter(({ meta }) => !UNUSED.test(meta.id));

const PREFIXED =
  /(?<![\w-])(?:(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|npm_|pypi-|hf_|dop_v1_|GOCSPX-|cbct_|xox[abpr]-)[\w-]{16,8000}|AIza[\w-]{35}|eyJ[\w-]{10,8000}\.eyJ[\w-]{10,8000}\.[\w-]{10,8000})/g;
const AWS_KEY_ID = /\bA[KS]IA[A-Z\d]{16}\b/g;
const BEARER = /(?<=\b(?:Bearer|Basic) )[\w.+/~-]{20,8000}=*/g;
const WEBHOOK_PATH =
  /(?<=https:\/\/(?:hooks?\.[\w.-]{1,60}|[\w.-]{1,60}\.webhook\.office\.com|[\w.-]{1,60}\/(?:api\/)?(?:web)?hooks)\/)[\w/@-]{16,8000}/g;
const URL_PASSWORD = /:\/\/[^\s:/@]{0,64}:([^\s/@"'`]{3,256})@/dg;
const KEY_BLOCK = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----((?:(?!-----[BE])[^]){0,16000})/dg;
/** A line of a key. A diff's `+` and the `n` of an escaped line break are not part of it. */
const KEY_LINE = /(?<!\\)[A-Za-z\d/][A-Za-z\d+/]*=*/g;
const BASE64_BLOCK = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{60}(?:[A-Za-z\d+/=]|\r?\n(?=[A-Za-z\d+/]{20})){0,16000}/g;
const WINDOW_CHARS = 2 ** 17;
const OVERLAP_CHARS = 2 ** 11;
const MIN_TOKEN_CHARS = 16;
const MIN_KEY_LINE_CHARS = 20;
const MAX_KEY_HEADER_CHARS = 120;

/** Placeholders are among them. A name that only starts like a token, such as a CSS class `sk-…`, is not. */
export function wellKnownShapes(text: string): Span[] {
  const tokens = [PREFIXED, BEARER, WEBHOOK_PATH].flatMap((pattern) => matches(text, pattern));
  const isName = (value: string): boolean =>
    !looksRandom(value) && value.split(/[^A-Za-z\d]/).every((run) => run.length < MIN_TOKEN_CHARS || isWords(run));
  return [
    ...[...reportedBySecretlint(text), ...tokens].filter((span) => !isName(valueAt(text, span))),
    ...matches(text, AWS_KEY_ID),
    ...privateKeyLines(text),
    ...encodedKeyLines(text),
  ];
}

export function urlPasswords(text: string): Span[] {
  return matches(text, URL_PASSWORD);
}

export function valueAt(text: string, { start, end }: Span): string {
  return text.slice(start, end);
}

/** Of the first group, where the pattern has one. */
function matches(text: string, pattern: RegExp): Span[] {
  return Array.from(text.matchAll(pattern), (match) => {
    const [start, end] = match.indices?.[1] ?? [match.index, match.index + match[0].length];
    return { start, end };
  });
}

/** Runs the rules without secretlint's engine, which is asynchronous and keeps a profile of every call for ever. */
function reportedBySecretlint(text: string): Span[] {
  const spans: Span[] = [];
  // Not all of its patterns are bounded, so it gets windows that overlap by more than any token's length.
  for (let offset = 0; offset < text.length; offset += WINDOW_CHARS - OVERLAP_CHARS) {
    const context = {
      createTranslator: () => () => ({}),
      report: ({ range: [start, end] }: { range: [number, number] }) =>
        spans.push({ start: offset + start, end: offset + end }),
    } as unknown as SecretLintRuleContext;
    const source = { content: text.slice(offset, offset + WINDOW_CHARS), filePath: "text" } as SecretLintSourceCode;
    for (const scanner of SCANNERS) void scanner.create(context, {}).file?.(source);
  }
  return spans;
}

/** Only the encoded lines, so that code between a BEGIN and an END constant is never taken for a key. */
function privateKeyLines(text: string): Span[] {
  return matches(text, KEY_BLOCK).flatMap((block) => {
    const body = valueAt(text, block);
    const runs = matches(body, KEY_LINE);
    const lines = runs.filter((run) => run.end - run.start >= MIN_KEY_LINE_CHARS && looksRandom(valueAt(body, run)));
    if (!lines[0] || lines[0].start > MAX_KEY_HEADER_CHARS) return [];
    // The last line of a key may be short.
    const rest = runs.filter((run) => run.start > (lines.at(-1)?.start ?? 0));
    return [...lines, ...(rest.length === 1 ? rest : [])].map(({ start, end }) => ({
      start: block.start + start,
      end: block.start + end,
    }));
  });
}

/** A key file of any form, in base64. */
function encodedKeyLines(text: string): Span[] {
  return matches(text, BASE64_BLOCK).flatMap((block) => {
    const encoded = valueAt(text, block);
    const bytes = Buffer.from(encoded, "base64");
    if (privateKeyLines(keyAsText(bytes) ?? bytes.toString("latin1")).length === 0) return [];
    return matches(encoded, /.+/g).map(({ start, end }) => ({ start: block.start + start, end: block.start + end }));
  });
}
