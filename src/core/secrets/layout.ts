// Credentials that only the whole file shows: by its path, a column's heading or the section that they are in.
import { isSource } from "../file-kind.js";
import { nameOf, stemOf } from "../paths.js";
import { isChosenPassword, isPlaceholder, isWords, kindOfName, looksGenerated, MIN_SECRET_CHARS } from "./values.js";

const SECRET_PATH =
  /(secrets?|pass(w(or)?ds?|phrases?)?|token|credentials?|(?<![a-z])(creds|pwd?|vault)|(api|(?<![a-z]))keys?)(?![a-z])/i;
const PUBLIC_OR_ENCRYPTED_PATH = /pub(lic|key)?(?![a-z])|\.(crt|cer|sig|sha\d*|md5|enc|gpg|age|svg)$/i;
const PUBLIC_OR_ENCRYPTED_TEXT = /-----BEGIN |^(ssh|ecdsa)-|^\$ANSIBLE_VAULT|^U2FsdGVk|ENC\[|\uFFFD/m;
const HEADING = /^([ -]*)["']?([\w.-]{1,80})["']?: *[{[]?\s*$/;
const MAX_SMALL_CHARS = 4096;
const MAX_SMALL_WORDS = 48;
const MAX_LINE_CHARS = 200;

export function credentialsByLayout(path: string, text: string): string[] {
  if (isSource(path)) return [];
  const lines = text.split("\n");
  return [...(hasSecretPath(path) ? valuesOfSmallFile(path, text) : []), ...inColumns(lines), ...inSections(lines)];
}

export function hasSecretPath(path: string): boolean {
  const nearest = path.split("/").slice(-2).join("/");
  return SECRET_PATH.test(nearest.replace(/(?<=[a-z])(?=[A-Z])/g, "_")) && !PUBLIC_OR_ENCRYPTED_PATH.test(nameOf(path));
}

/** The words of a text that look generated. An address is none, but each field of a record may be. */
export function generatedWords(text: string): string[] {
  return wordsOf(text).filter(looksGenerated);
}

/** A generated word that is all that a file holds. Hexadecimal is none, since that is how a build records its commit. */
export function loneValue(path: string, text: string): string[] {
  if (PUBLIC_OR_ENCRYPTED_PATH.test(nameOf(path))) return [];
  return onlyLine(text).filter((line) => /^[\w+/-]+={0,2}$/.test(line) && /[g-z]/i.test(line) && looksGenerated(line));
}

/** All that a file says, where that is one short line. */
export function onlyLine(text: string): string[] {
  const line = text.trim();
  const fits = line.length >= MIN_SECRET_CHARS && line.length <= MAX_LINE_CHARS && !/[\n\uFFFD]/.test(line);
  return fits && !isPlaceholder(line) ? [line] : [];
}

function wordsOf(text: string): string[] {
  const chunks = text.split(/[\s"'`<>,;|()[\]{}]+/).filter((chunk) => chunk !== "" && !chunk.includes("://"));
  return chunks.flatMap((chunk) => chunk.split(/:|=(?=[^=])/));
}

function valuesOfSmallFile(path: string, text: string): string[] {
  if (text.length > MAX_SMALL_CHARS || PUBLIC_OR_ENCRYPTED_TEXT.test(text)) return [];
  const words = wordsOf(text);
  // Alone in a file that is named for it, even a weak password is one that somebody uses.
  const isNamed = isSecretName(stemOf(path).replace(/^\./, ""));
  if (words.length === 1 && isNamed) return onlyLine(text);
  return words.length <= MAX_SMALL_WORDS ? words.filter((word) => isValue(word, isNamed)) : [];
}

/** Of a table whose first row names its columns, as in CSV or Markdown. */
function inColumns(lines: readonly string[]): string[] {
  const values: string[] = [];
  let columns = new Set<number>();
  let isHeading = true;
  for (const line of lines) {
    const cells = line.split(/[,;\t|]/).map((cell) => cell.replaceAll(/["`*]/g, "").trim());
    if (cells.length === 1) isHeading = true;
    else if (isHeading) {
      const areNames = cells.every((cell) => cell.length <= MAX_LINE_CHARS && isWords(cell));
      columns = new Set(areNames ? cells.flatMap((cell, at) => (isSecretName(cell) ? [at] : [])) : []);
      isHeading = false;
    } else for (const [at, cell] of cells.entries()) if (columns.has(at) && isValue(cell, true)) values.push(cell);
  }
  return values;
}

/** What is indented under a heading such as `passwords:`, or under the `data:` of a document whose kind is a secret. */
function inSections(lines: readonly string[]): string[] {
  const isSecretKind = lines.some((line) => /^ *"?kind"?: *"?Secret\b/.test(line));
  const values: string[][] = [];
  let depth = Infinity;
  for (const line of lines) {
    if (line.search(/\S|$/) > depth) {
      const [, name = "", rest = line] = /^[ -]*"?([\w.-]{1,80})"?: (.*)/.exec(line) ?? [];
      if (!/(^|[_.-])(id|name|user(name)?|version|sha\d*|hash)$|[a-z](Id|Name)$/.test(name))
        values.push(generatedWords(rest));
      continue;
    }
    const [, indent = "", name = ""] = (line.length <= MAX_LINE_CHARS && HEADING.exec(line)) || [];
    const opens = /(secret|password|api[_-]?key)s$/i.test(name) || (isSecretKind && /^(stringD|d)ata$/.test(name));
    depth = opens ? indent.length : Infinity;
  }
  return values.flat();
}

function isSecretName(name: string): boolean {
  return ["password", "secret"].includes(kindOfName(name.replaceAll(" ", "_").replace(/pass$/, "_pass")));
}

function isValue(word: string, mayBeChosen: boolean): boolean {
  return looksGenerated(word) || (mayBeChosen && isChosenPassword(word));
}
