// Credentials that no assignment binds: those in prose, command lines, SQL and other markup.
import type { Span } from "./shapes.js";
import { isChosenPassword, isHarmlessName, looksGenerated } from "./values.js";

/** The token in the address of a badge is public. */
const SECRET_WORD =
  /(?:(pass(?:w(?:or)?d|phrase)?|pwd?|identified by)|secret|token(?<!\.svg\?token)|credentials?|(?<!o)auth|(?:api|access|secret|private|signing|encryption|master|licen[cs]e)[ _-]?key)(?![a-z\d-]|_{1,2}[a-z\d])/gi;
/** A dash that starts a word is an option, and a backslash before a letter is an escape. */
const MARKUP = /(?:<\/?\w{1,12}>|[\s"'`*_:=|,>()[\]–—]|[\\-](?!\w)){1,40}/.source;
/** The next line has the value only after a colon, a tag or a backslash. */
const STARTS_ANOTHER_LINE = /^[^:=>\\\n]*\n/;
const VALUE = /(?=[\w$#@!+/])([^\s"'`<>,;|()[\]{}*\\]{8,200})(?![^\s"'`<>,;|()[\]{}*\\])/.source;
/** As in "the password for the database is …", "token (staging): …", and a `value` beside a name. */
const LINK = `(?:(?:[ *\`(]{1,3}[\\w.@-]{1,24}[*\`)]{0,3}){0,5}?(?: (?:is|was|to)\\b|(?=:))|${MARKUP}value)`;
const NEXT = new RegExp(`${MARKUP}${VALUE}`, "dy");
const LINKED = new RegExp(`${LINK}${MARKUP}${VALUE}`, "dy");
/** The short options under which programs take a password, and a login as `user:password`. */
const OPTION = new RegExp(`-(?<=[ "']-)(?:[pP] ?|[aw] |([uU]|-user)[ =]?["']?[\\w.@-]{1,64}[:%])["']?${VALUE}`, "dg");
const CLOSED_STRING = /"[^"]*"|'[^']*'|`[^`]*`/g;
const OPENS_STRING_OR_COMMENT = /["'`#]|\/[/*]|^\s*\*/;
/** A whole commit id has the form of some tokens, so it must be in brackets, or follow an option. */
const COMMIT_OR_DIGEST = /[^\w+/-](?:[\da-f]{12}$|sha\d+[-:])|(?:[([]`?|^-. )[\da-f]{40}\b/;
const MAX_NAME_CHARS = 40;
const MAX_CONTEXT_CHARS = 160;

/** In code, a word outside strings and comments is a name. */
export function mentionsIn(text: string, isCode: boolean): Span[] {
  const spans: Span[] = [];
  const consider = (match: RegExpExecArray | null, mayBeChosen: boolean): void => {
    const [start, stop] = match?.indices?.at(-1) ?? [0, 0];
    const value = text.slice(start, stop).replace(/(?<!\.)[.:]$/, "");
    if (!(looksGenerated(value) || (mayBeChosen && isChosenPassword(value)))) return;
    if (COMMIT_OR_DIGEST.test(text.slice(match?.index, start) + value)) return;
    if (!isCode || isInStringOrComment(text, start)) spans.push({ start, end: start + value.length });
  };

  for (const { 0: word, 1: password, index } of text.matchAll(SECRET_WORD)) {
    const end = index + word.length;
    NEXT.lastIndex = LINKED.lastIndex = end;
    const values = [NEXT.exec(text), LINKED.exec(text)]
      .filter((match) => match !== null)
      .filter(([gap]) => !STARTS_ANOTHER_LINE.test(gap));
    if (values.length === 0) continue;
    const name = text.slice(Math.max(0, index - MAX_NAME_CHARS), end).replace(/^[^]*[^\w+/-]/, "");
    if (isHarmlessName(name) || looksGenerated(name)) continue;
    // A password that a person chose is told from the next word of a sentence only by how it is set off.
    for (const match of values) {
      const isSetOff = name.startsWith("--") || /^[*_ ]{0,3}[:'"|`][^\n,]*$/.test(match[0]);
      consider(match, password !== undefined && password.length > "pass".length && isSetOff);
    }
  }
  for (const match of text.matchAll(OPTION)) consider(match, match[1] !== undefined);
  return spans;
}

function isInStringOrComment(text: string, at: number): boolean {
  const before = text.slice(Math.max(0, at - MAX_CONTEXT_CHARS), at);
  return OPENS_STRING_OR_COMMENT.test(before.slice(before.lastIndexOf("\n") + 1).replace(CLOSED_STRING, ""));
}
