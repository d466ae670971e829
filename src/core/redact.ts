import { escapeRegExp } from "./text.js";

export type Redactor = (text: string) => string;

const SECRET_NAME = /TOKEN|SECRET|PASSW(OR)?D|CREDENTIAL|(^|_)KEY($|_)|APIKEY|(^|_)(AUTH|DSN)$/i;
const SECRET_SHAPES = [
  /\bsk-[\w-]{20,}/,
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|cbct_|xox[abpr]-)[\w-]{20,}/,
  /\bAIza[\w-]{35}/,
  /\bA[KS]IA[A-Z0-9]{16}\b/,
  /\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]{0,10000}?-----END [A-Z ]*PRIVATE KEY-----/,
  /(?<=:\/\/[^\s:/@]{0,64}:)[^\s/@]{3,128}(?=@)/,
];

/** The values of variables whose names say that they are secret. A short word or a path would match ordinary text. */
export function secretsAmong(variables: Readonly<Record<string, string | undefined>>): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) =>
    SECRET_NAME.test(name) && value.length >= 8 && !/^([a-z]{8,11}|\/.*)$/.test(value) ? [value] : [],
  );
}

/** Hides these secrets, and anything in the shape of a well-known credential. */
export function redactor(secrets: readonly string[]): Redactor {
  const known = secrets.toSorted((a, b) => b.length - a.length).map(escapeRegExp);
  const pattern = new RegExp([...known, ...SECRET_SHAPES.map((shape) => shape.source)].join("|"), "g");
  return (text) => text.replace(pattern, "[redacted]");
}

/** Keys whose values are prose or output. The others name things to run or find, and must stay as they are. */
const FREE_TEXT =
  /^(title|goal|prompt|answer|problem|summary|message|hint|detail|reason|test|counterexample|not_checked|doubt_points|metadata|program_text|agent_instructions|(old|new)_expectation)$/;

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
