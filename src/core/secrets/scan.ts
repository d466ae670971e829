// Finds credentials in a text by its content: well-known shapes, and literals under secret-sounding names.
import { unique } from "../collections.js";
import { decode } from "../decode.js";
import { isSource, kindOf } from "../file-kind.js";
import { nameOf } from "../paths.js";
import { keyAsText } from "./key-files.js";
import { mentionsIn } from "./mentions.js";
import { type Span, urlPasswords, valueAt, wellKnownShapes } from "./shapes.js";
import {
  HIDDEN,
  isNoSecret,
  isPlaceholder,
  isReadable,
  isReference,
  isWords,
  kindOfName,
  looksRandom,
  MIN_SECRET_CHARS,
  type NameKind,
} from "./values.js";

/** The token in the address of a badge is public. */
const NAME = /(?<![\w.-]|\.svg\?)([\w.-]{2,80})/;
/** As in env, JSON, YAML, INI, TOML, code and XML. A type may come first, and a string may be on the next line. */
const ASSIGNS =
  /\\?["']?\]?[ \t]{0,40}(?::[ \t]?&?\w{1,10}[ \t]?=|:=|=>|[:=])(?![=:])(?:\s{0,40}(?=["'])|[ \t]{0,40})|(?<=<[\w.-]+)>/;
/** As in `get("NAME", "…")`, `env.NAME || "…"`, `setName("…")`, a `value` attribute or key, and `.netrc`. */
const PRECEDES =
  /(?:["'], ?| (?:\|\||\?\?) |\()(?=["'])|["']?\s{1,40}value(?:=|: )|(?<=\slogin \S{1,80}\s{1,9}password) /;
const BINDING = new RegExp(`${NAME.source}(?:${ASSIGNS.source}|(${PRECEDES.source}))`, "g");
const COULD_BE_SECRET = /pass|pw|secret|token|credential|auth|pat|salt|key|dsn|webhook/i;
const LITERAL = /[bru]?(?:\\?"([^"\n]*?)\\?"|'([^'\n]*)'|`([^`\n]*)`)|([^\s"'`<\0]+)/dy;
const CODE = /^[\w$.]+[([]|^[A-Za-z_]\w*(\.[A-Za-z_]\w{0,20})+[,;)]*$|^[*&!^]/;
const LONG_MIXED_RUN = /^(?=.*\d{3})(?=.*[A-Za-z]).{8}/;
const MAX_TEXT_BYTES = 2 ** 24;
const MAX_BINARY_BYTES = 2 ** 20;
const MAX_PATH_CHARS = 300;
const MAX_VALUE_CHARS = 8192;
const MIN_RANDOM_CHARS = 16;
const MIN_PASSPHRASE_CHARS = 12;

interface Binding extends Span {
  kind: NameKind;
  isQuoted: boolean;
  /** As in `NAME=value`, the form of an environment variable. */
  isVariable: boolean;
}

/** `path` tells code, where a bare word is a variable, from settings and output, where it is a value. */
export function credentialsIn(text: string, path = ""): string[] {
  const spans = [
    ...wellKnownShapes(text).filter((span) => !isPlaceholder(valueAt(text, span))),
    ...urlPasswords(text).filter((span) => isLiteralSecret(valueAt(text, span), "password", false)),
    ...literalsIn(text, path).filter((span) => isLiteralSecret(valueAt(text, span), span.kind, span.isVariable)),
    ...mentionsIn(text, isCode(path)),
  ];
  return unique(spans.map((span) => valueAt(text, span)));
}

/** What output hides: the credentials, and also what may be one, such as a weak password. */
export function findSuspects(text: string, path: string): Span[] {
  const isValue = (span: Span): boolean =>
    span.end > span.start && !text.startsWith(HIDDEN, span.start) && !isReference(valueAt(text, span));
  const isSuspect = ({ kind, isVariable, ...span }: Binding): boolean =>
    (isVariable && kind !== "maybe" && isValue(span)) || isLiteralSecret(valueAt(text, span), kind, isVariable);
  return [
    ...wellKnownShapes(text),
    ...urlPasswords(text).filter(isValue),
    ...literalsIn(text, path).filter(isSuspect),
    ...mentionsIn(text, isCode(path)),
  ];
}

/** Code gives all sorts of strings a name such as `password`. There, only a value with a generated part is certain. */
export function isCertain(value: string, path: string): boolean {
  return !isCode(path) || looksRandom(value) || value.split(/[^A-Za-z\d]/).some((run) => LONG_MIXED_RUN.test(run));
}

/** A shell script is more like settings: a bare word in it is a value. */
function isCode(path: string): boolean {
  return isSource(path) && !/\.(ba)?sh$/.test(path);
}

/** The start of a file, as text. In a binary one, the strings that it holds can still be read. */
export function searchableText(content: Buffer): string {
  const limit = content.subarray(0, MAX_BINARY_BYTES).includes(0) ? MAX_BINARY_BYTES : MAX_TEXT_BYTES;
  return keyAsText(content) ?? decode(content.subarray(0, limit));
}

/** Cuts a text at each file of a patch. What comes before the first, or is no patch, has no path. */
export function filesInPatch(patch: string): { path: string; text: string }[] {
  return patch.split(/^(?=diff --git )/m).map((text) => {
    const header = /^diff --git .*/.exec(text)?.[0].replaceAll('"', "") ?? "";
    return { path: header.slice(header.lastIndexOf(" b/") + " b/".length).slice(-MAX_PATH_CHARS), text };
  });
}

/** Not the example that lists its variables. */
export function isEnvFile(path: string): boolean {
  const name = nameOf(path);
  return /^\.env(rc|[.-].+)?$|\.env$/.test(name) && !/\b(example|sample|template|dist)\b/.test(name);
}

/** Tests and their data, whose credentials are made up. The settings that tests log in with are not among them. */
export function isFixture(path: string): boolean {
  if (isEnvFile(path)) return false;
  if (/(^|\/)(_*fixtures_*\/|testdata\/|conftest\.py$)/.test(path)) return true;
  const name = nameOf(path);
  const isSettings = /^\.|secret|credential|config|settings|local/i.test(name) && !/test|spec/i.test(name);
  return kindOf(path) === "test" && !isSettings;
}

function literalsIn(text: string, path: string): Binding[] {
  const bindings = bindingsIn(text);
  return isCode(path)
    ? bindings.filter(({ isQuoted }) => isQuoted).map((binding) => ({ ...binding, isVariable: false }))
    : bindings.filter((binding) => binding.isQuoted || !CODE.test(valueAt(text, binding)));
}

function bindingsIn(text: string): Binding[] {
  const bindings: Binding[] = [];
  let readUpTo = 0;
  for (const { 0: bound, 1: name = "", 2: precedes, index } of text.matchAll(BINDING)) {
    if (index < readUpTo || !COULD_BE_SECRET.test(name)) continue;
    const named = kindOfName(name);
    if (named === "plain") continue;
    // What merely follows a name is often something else.
    const kind = precedes ? "maybe" : named;
    LITERAL.lastIndex = index + bound.length;
    const literal = LITERAL.exec(text);
    const [start, end] = literal?.indices?.slice(1).find(Boolean) ?? [0, 0];
    readUpTo = end;
    if (end - start > MAX_VALUE_CHARS) continue;
    const isQuoted = literal?.[4] === undefined;
    const punctuation = isQuoted ? 0 : (/[,;)}\]]{1,4}$/.exec(text.slice(start, end))?.[0].length ?? 0);
    bindings.push({ start, end: end - punctuation, kind, isQuoted, isVariable: /^[A-Z\d_]+=$/.test(bound) });
  }
  return bindings;
}

function isLiteralSecret(value: string, kind: NameKind, isVariable: boolean): boolean {
  if (value.length < MIN_SECRET_CHARS || isNoSecret(value)) return false;
  // Words are a label, a header's name or the like, except as the value of a password's variable.
  if (isWords(value)) return kind === "password" && isVariable && value.length >= MIN_PASSPHRASE_CHARS;
  if (!isVariable && isReadable(value)) return false;
  if (/[^!-~]|\\[dswb]|\[\w-\w/.test(value) && !isVariable) return false;
  if (looksRandom(value)) return kind !== "maybe" || value.length >= MIN_RANDOM_CHARS;
  if (kind === "maybe" || value.includes("://")) return false;
  return /[A-Za-z]/.test(value) && (/\d/.test(value) || isVariable);
}
