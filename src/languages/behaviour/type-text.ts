import { unescaped } from "../syntax/literals.js";

const OPENING = "([{<";
const CLOSING = ")]}>";

/** Splits at the separators that stand outside every bracket and string. */
export function splitOutside(text: string, separators: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const [token] of text.matchAll(/"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|`[^`]*`|=>|[^]/g)) {
    if (token.length === 1 && OPENING.includes(token)) depth++;
    if (token.length === 1 && CLOSING.includes(token)) depth--;
    if (depth === 0 && token.length === 1 && separators.includes(token)) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim()).filter((part) => part !== "");
}

/** `typing.Dict[str, int]` and `Map<string, number>` as a last name and its arguments. */
export function generic(text: string): { name: string; args: string[] } {
  const [, name = "", inner = ""] = /^(?:[\w$]+\.)*([\w$]+)\s*(?:[[<]([^]*)[\]>])?$/.exec(text) ?? [];
  return { name, args: splitOutside(inner, ",") };
}

/** The inside of a quoted type, or null. */
export function quoted(text: string): string | null {
  return /^(["'])[^]*\1$/.test(text) ? unescaped(text.slice(1, -1)) : null;
}
