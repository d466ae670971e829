// What a name or a value says by itself about being a credential.
import { isSource } from "../file-kind.js";

export const MIN_SECRET_CHARS = 8;
export const HIDDEN = "[redacted]";
const MIN_GENERATED_CHARS = 12;
const MAX_GENERATED_CHARS = 512;

const POINTER = /^0x[\da-fA-F]{40}$|^[\w@/.-]+\.(svg|png|jpe?g|gif|webp|html?|css|json|ya?ml|txt|md|pem)$/;
const PASSWORD_NAME = /(pass(w(or)?d|phrase)|(^|_)pass|_pwd?)$/;
const SECRET_NAME =
  /(secret|token|credentials?|(^|_)(auth|authorization|pat|salt)|secret_key_base|client_key_data|(api|access|secret|private|signing|encryption|master|auth|account)_?key)$/;
const MAYBE_SECRET_NAME = /secret|token|passw(or)?d|passphrase|credential|._key(_|$)|(^|_)(dsn|webhook)(_|$)/;
/** These name something about a secret, or a key or token of another kind. */
const HARMLESS_NAME =
  /_(label|name|path|file|dir|id|hash|digest|type|header|field|pattern|regexp?|chars|alphabet|prefix|address|arn|ref|version)$|(^|_)(public|publishable|site|cache|primary|foreign|sort|partition|idempotency|storage|object|row|page|next|continuation|sync|request|lock|change)_(key|token)$/;

/** `maybe` is a name such as `MAPS_KEY` or `TOKEN_2`, under which only a random value is a credential. */
export type NameKind = "password" | "secret" | "maybe" | "plain";

function snakeCase(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[.-]/g, "_")
    .toLowerCase();
}

export function isHarmlessName(name: string): boolean {
  return HARMLESS_NAME.test(snakeCase(name));
}

export function kindOfName(name: string): NameKind {
  const words = snakeCase(name);
  if (HARMLESS_NAME.test(words)) return "plain";
  if (PASSWORD_NAME.test(words)) return "password";
  if (SECRET_NAME.test(words)) return "secret";
  return MAYBE_SECRET_NAME.test(words) ? "maybe" : "plain";
}

/** Each letter, and then those that often follow it in English words. Few random pairs in a row are all among them. */
const LETTER_PAIRS = new Set(
  "aabcdefgiklmnprstuvxy babcdefilorsu cabcdefhiklorstuy dabcdefilorsuy eabcdefgilmnopqrstuvwxy fabcdefilortuy gaehilnorsu haeimoty iabcdefglmnoprstvxz je keis lacdefgilostuvy mabeimopsu nacdefgiklnostuv oabcdefgiklmnoprstuvw paehiloprstuy qu racdefgiklmnoprstuvy sacefhiklmopstuy tacehiloprstuy uabcdegilmnprst vaeio waehiors xceipt yimpst zae"
    .split(" ")
    .flatMap((row) => Array.from(row.slice(1), (next) => row.charAt(0) + next)),
);

/** Whether part of it was generated: letters, digits and cases alternate often, and little of it reads as words. */
export function looksRandom(value: string): boolean {
  return value.split(/[^A-Za-z\d]+/).some((run) => {
    if (run.length < MIN_SECRET_CHARS) return false;
    const pieces = piecesOf(run);
    // Letters alone are more often a name.
    if (!/\d/.test(run)) return pieces.length >= 4 && shareOfWords(pieces) < 0.4;
    return pieces.length >= (run.length >= MIN_GENERATED_CHARS ? 3 : 4) && shareOfWords(pieces) < 0.6;
  });
}

/** A stricter test, for a word that no assignment marks as a value. */
export function looksGenerated(word: string): boolean {
  if (word.length < MIN_GENERATED_CHARS || word.length > MAX_GENERATED_CHARS || /[^!-~]|:\/\//.test(word)) return false;
  // A token may start with words that say what it is for.
  const body = word.replace(/^(?:[a-z]+_)+(?=.{12})/, "");
  return shareOfWords(piecesOf(body)) < 0.4 && looksRandom(word.replace(/[!#$%&+@^]/g, "")) && !isNoSecret(word);
}

function piecesOf(text: string): string[] {
  return text.match(/\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
}

function shareOfWords(pieces: readonly string[]): number {
  const words = pieces.filter((piece) => piece.length >= 3 && readsAsWord(piece.toLowerCase()));
  return words.join("").length / pieces.join("").length;
}

/** A long word may have a rare pair, where two are joined. Hexadecimal is no word. */
function readsAsWord(letters: string): boolean {
  let rare = 0;
  for (let at = 1; at < letters.length; at++) if (!LETTER_PAIRS.has(letters.slice(at - 1, at + 1))) rare++;
  return rare <= Math.floor(letters.length / 6) && /[g-z]/.test(letters);
}

/** What a person makes up to satisfy a password's rules: both cases, and digits that no name would have there. */
export function isChosenPassword(word: string): boolean {
  const isMixed = [/[a-z]/, /[A-Z]/, /\d{3}|[!#$%&@?]/, /\d/].every((kind) => kind.test(word));
  const fits = word.length >= MIN_SECRET_CHARS && word.length <= MAX_GENERATED_CHARS;
  return fits && isMixed && !/[^!-~]|[/=]/.test(word) && !isNoSecret(word);
}

/** A stand-in, or what only points at something: a path, a file's name, or an account's address on a blockchain. */
export function isNoSecret(value: string): boolean {
  return isPlaceholder(value) || isPath(value) || POINTER.test(value) || (/^[\w@/.-]+$/.test(value) && isSource(value));
}

/** Words and measures, as in a list of rules such as `required|min:8`, or a style such as `bold,12px`. */
export function isReadable(value: string): boolean {
  return value.split(/[|,;=+_:/.[\]-]/).every((part) => isWords(part) || /^\d{1,4}[a-z]{0,3}$/.test(part));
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
  /example|placeholder|redacted|change[_-]?(me|this|it)|replace[_-]?(me|this|with)|(?<![a-z\d])your(?![a-z\d])|x{6}|\*{3}|\.{3}|…|0{10}|abcdefghijklm/i;
const MADE_UP =
  /(?<![a-z])(test(ing)?|dummy|fake|mock|sample|demo|dev|local|insecure|invalid|wrong|todo|here|not|my|some)(?![a-z])|12345678|abcdefgh|^(my|your|test|fake|dummy)|^(p[a@]ssw[o0]rd|secret|admin|hunter)\d*!?$/i;

export function isReference(value: string): boolean {
  return REFERENCE.test(value);
}

/** A reference to a variable, or a stand-in that nobody could log in with. */
export function isPlaceholder(value: string): boolean {
  return isReference(value) || FILLER.test(value) || (MADE_UP.test(value) && !looksRandom(value));
}
