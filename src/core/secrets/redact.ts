import { unique } from "../collections.js";
import { escapeRegExp } from "../text.js";

export type Redactor = (text: string) => string;

const HIDDEN = "[redacted]";
const MIN_SECRET_CHARS = 8;
const SECRET_NAME =
  /TOKEN|SECRET|PASS(W(OR)?D|PHRASE)|CREDENTIAL|(^|_)KEY($|_)|(API|ACCESS|PRIVATE)KEY|(^|_)(AUTH|DSN|PASS|PAT|SALT)$|_PWD$|WEBHOOK(_URL)?$/i;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,64}:)[^\s/@]{3,128}(?=@)/;
const SECRET_SHAPES = [
  /\bsk-[\w-]{20,}/,
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|cbct_|xox[abpr]-)[\w-]{20,}/,
  /\bAIza[\w-]{35}/,
  /\bA[KS]IA[A-Z0-9]{16}\b/,
  /\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]{0,10000}?-----END [A-Z ]*PRIVATE KEY-----/,
  URL_PASSWORD,
];

/** Where we, or a test runner, left text out. */
const CUT = /(\n\[… \d+ \w+ cut …\]\n|…|\.{3,}|\[\d+ chars\])/;

/** The values of variables whose names say that they are secret, and the password of any URL. */
export function secretsAmong(variables: Readonly<Record<string, string | undefined>>): string[] {
  return Object.entries(variables)
    .flatMap(([name, value = ""]) => [SECRET_NAME.test(name) ? value : "", URL_PASSWORD.exec(value)?.[0] ?? ""])
    .filter(isDistinctive);
}

/** A short word or a path would match ordinary text. Base64 may start with a slash too. */
function isDistinctive(value: string): boolean {
  const isPath = value.startsWith("/") && !/^(?=.*\d)(?=.*[A-Z])[A-Za-z\d+/]{32,}=*$/.test(value);
  return value.length >= MIN_SECRET_CHARS && !/^[a-z]{8,11}$/.test(value) && !isPath;
}

/** A secret as output may show it: whole, inside a JSON string, or a line at a time, each with its own indent. */
export function formsOf(secret: string): string[] {
  const lines = secret.split("\n").map((line) => line.trim());
  const telling = lines.filter((line) => isDistinctive(line) && !/^-----[A-Z ]+-----$/.test(line));
  return unique([secret, ...telling].flatMap((form) => [form, JSON.stringify(form).slice(1, -1)]));
}

/** Hides these secrets, what a cut has left of one, and anything in the shape of a well-known credential. */
export function redactor(secrets: readonly string[]): Redactor {
  const known = unique(secrets.flatMap(formsOf)).sort((a, b) => b.length - a.length);
  const pattern = new RegExp([...known.map(escapeRegExp), ...SECRET_SHAPES.map(({ source }) => source)].join("|"), "g");
  return (text) => withoutStumps(text.replace(pattern, HIDDEN), known);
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

/** Keys whose values are prose or output. The others name things to run or find, and must stay as they are. */
const FREE_TEXT =
  /^(title|goal|prompt|answer|problem|summary|message|hint|detail|reasons?|test|counterexample|not_checked|doubt_points|metadata|program_text|agent_instructions|(old|new)_expectation)$/;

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
