// Finds credentials in a text by its content: well-known shapes, and literals under secret-sounding names.
import { unique } from "../collections.js";
import { isSource } from "../file-kind.js";
import { type Span, urlPasswords, valueAt, wellKnownCredentials } from "./shapes.js";
import { isPath, isPlaceholder, isWords, kindOfName, looksRandom, MIN_SECRET_CHARS, type NameKind } from "./values.js";

/** A name and what binds it, in env, JSON, YAML, INI, TOML, XML or code. A type may stand between them. */
const BINDING =
  /(?<![\w.-])([\w.-]{2,80})(?:(?<=<[\w.-]+)>|\\?["']?\]?[ \t]{0,40}(?::[ \t]?&?\w{1,10}[ \t]?=|:=|=>|[:=])(?![=:])[ \t]{0,40})/g;
const COULD_BE_SECRET = /pass|pw|secret|token|credential|auth|pat|salt|key|dsn|webhook/i;
const LITERAL = /[bru]?(?:\\?"([^"\n]*?)\\?"|'([^'\n]*)'|`([^`\n]*)`)|([^\s"'`<]+)/dy;
const CODE = /^[\w$.]+[([]|^[A-Za-z_]\w*(\.[A-Za-z_]\w{0,20})+[,;)]*$|^[*&!^]/;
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
export function findCredentials(text: string, path = ""): Span[] {
  const isCode = isSource(path) && !/\.(ba)?sh$/.test(path);
  return [
    ...wellKnownCredentials(text),
    ...urlPasswords(text).filter((span) => isLiteralSecret(valueAt(text, span), "password", false)),
    ...bindingsIn(text).filter(
      (binding) =>
        (binding.isQuoted || !(isCode || CODE.test(valueAt(text, binding)))) &&
        isLiteralSecret(valueAt(text, binding), binding.kind, binding.isVariable && !isCode),
    ),
  ];
}

export function credentialsIn(text: string, path = ""): string[] {
  return unique(findCredentials(text, path).map((span) => valueAt(text, span)));
}

function bindingsIn(text: string): Binding[] {
  const bindings: Binding[] = [];
  let readUpTo = 0;
  for (const { 0: bound, 1: name = "", index } of text.matchAll(BINDING)) {
    if (index < readUpTo || !COULD_BE_SECRET.test(name)) continue;
    const kind = kindOfName(name);
    if (kind === "plain") continue;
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
  if (value.length < MIN_SECRET_CHARS || isPlaceholder(value) || isPath(value)) return false;
  // Words are a label, a header's name or the like, except as the value of a password's variable.
  if (isWords(value)) return kind === "password" && isVariable && value.length >= MIN_PASSPHRASE_CHARS;
  if (/[^!-~]|\\[dswb]|\[\w-\w/.test(value) && !isVariable) return false;
  if (looksRandom(value)) return kind !== "maybe" || value.length >= MIN_RANDOM_CHARS;
  if (kind === "maybe" || value.includes("://")) return false;
  return /[A-Za-z]/.test(value) && (/\d/.test(value) || isVariable);
}
