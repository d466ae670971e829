// What a name or a value says by itself about being a credential.

export const MIN_SECRET_CHARS = 8;
export const HIDDEN = "[redacted]";

const PASSWORD_NAME = /(pass(w(or)?d|phrase)|(^|_)pass|_pwd?)$/;
const SECRET_NAME =
  /(secret|token|credentials?|(^|_)(auth|authorization|pat|salt)|secret_key_base|client_key_data|(api|access|secret|private|signing|encryption|master|auth|account)_?key)$/;
const MAYBE_SECRET_NAME = /secret|token|passw(or)?d|passphrase|credential|._key(_|$)|(^|_)(dsn|webhook)(_|$)/;
/** These name something about a secret, or a key or token of another kind. */
const HARMLESS_NAME =
  /_(label|name|path|file|dir|id|hash|digest|type|header|field|pattern|regexp?|chars|alphabet|prefix|address|arn|ref|version)$|(^|_)(public|publishable|site|cache|primary|foreign|sort|partition|idempotency|storage|object|row|page|next|continuation|sync)_(key|token)$/;

/** `maybe` is a name such as `MAPS_KEY` or `TOKEN_2`, under which only a random value is a credential. */
export type NameKind = "password" | "secret" | "maybe" | "plain";

export function kindOfName(name: string): NameKind {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[.-]/g, "_")
    .toLowerCase();
  if (HARMLESS_NAME.test(words)) return "plain";
  if (PASSWORD_NAME.test(words)) return "password";
  if (SECRET_NAME.test(words)) return "secret";
  return MAYBE_SECRET_NAME.test(words) ? "maybe" : "plain";
}

/** Whether part of it was generated: letters, digits and cases alternate more often than they do in names. */
export function looksRandom(value: string): boolean {
  return value.split(/[^A-Za-z\d]+/).some((run) => {
    if (run.length < MIN_SECRET_CHARS) return false;
    const pieces = run.match(/\d+|[A-Z]?[a-z]+|[A-Z]+/g) ?? [];
    const words = pieces.filter((piece) => /^[A-Z]?[a-z]{3,}$/.test(piece) && /[g-z]/.test(piece));
    return pieces.length >= 4 && words.join("").length < run.length * 0.6;
  });
}

/** Words, perhaps numbered, as in the name of a table, a class or a header. */
export function isWords(value: string): boolean {
  const words = value.split(/[\s_.:/-]+|(?<=[a-z])(?=[A-Z][a-z]{2})/);
  return words.every((word) => /^([A-Z]?[a-z]{0,14}|[A-Z]{1,14})\d{0,2}$|^\d{4}$/.test(word));
}

/** Base64 may start with a slash too. */
export function isPath(value: string): boolean {
  return /^(~|\.{0,2})\/|^[A-Z]:\\/.test(value) && !/^(?=.*\d)(?=.*[A-Z])[A-Za-z\d+/]{32,}=*$/.test(value);
}

const REFERENCE =
  /\$[{(]|^\$[A-Za-z_]+\d?$|\{\{|^[<[{(%].*[>\]})%]$|\{[\w.]{0,40}\}|%[s(]|^(ENC\[|op:\/\/|vault:|arn:)/;
const FILLER =
  /example|placeholder|redacted|change[_-]?(me|this|it)|replace[_-]?(me|this|with)|(?<![a-z\d])your(?![a-z\d])|x{6}|\*{3}|\.{3}|…|0{10}/i;
const MADE_UP =
  /(?<![a-z])(test(ing)?|dummy|fake|mock|sample|demo|dev|local|insecure|invalid|wrong|todo|here|not|my|some)(?![a-z])|12345678|abcdefgh|^(my|your|test|fake|dummy)|^(p[a@]ssw[o0]rd|secret|admin|hunter)\d*!?$/i;

export function isReference(value: string): boolean {
  return REFERENCE.test(value);
}

/** A reference to a variable, or a stand-in that nobody could log in with. */
export function isPlaceholder(value: string): boolean {
  return isReference(value) || FILLER.test(value) || (MADE_UP.test(value) && !looksRandom(value));
}
