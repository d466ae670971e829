// Edits that touch one symbol, and leave every other character of its file as it was.

import { escapeRegExp } from "../../core/text.js";
import type { LanguageWith } from "../language.js";
import type { Grammar } from "../syntax/grammar.js";
import { parse } from "../syntax/parse.js";
import type { CodeSymbol } from "./symbols.js";

export interface SymbolRules {
  /** Global. A list of the names that a file offers to others. */
  exportList: RegExp;
  /** Global. A whole line that only offers one name, which is its first group. */
  exportLine?: RegExp;
  /** Global. The lines that offer names and do not use them, so that dead code may stand in them. */
  bareExports?: RegExp;
}

const LEADING_COMMENT = /^(#|\/\/|\/\*)/;
const LEADING_MODIFIER = /^(@|export\b)/;

/** Removes a symbol with its comments, the blank lines that set it apart, and its entry in the file's own export list. */
export function withoutSymbol(
  { symbols, edits }: LanguageWith<"symbols">,
  text: string,
  { name, commented, end, isOnlyStatement }: CodeSymbol,
): string {
  if (isOnlyStatement) return `${text.slice(0, commented)}${edits?.emptyStatement ?? ""}${text.slice(end)}`;
  const [before, after] = [text.slice(0, commented), text.slice(end)];
  const indent = /(?<=^\uFEFF?|\n)[ \t]*$/.exec(before)?.[0];
  const restOfLine = /^[ \t]*((#|\/\/).*)?(\r?\n|$)/.exec(after)?.[0];
  if (indent === undefined || restOfLine === undefined) return withoutExport(symbols, before + after, name);

  const [head, tail] = [before.slice(0, before.length - indent.length), after.slice(restOfLine.length)];
  const gapBelow = /^([ \t]*\r?\n)*/.exec(tail)?.[0] ?? "";
  const nextIndent = /^[ \t]*/.exec(tail.slice(gapBelow.length))?.[0] ?? "";
  // The last of a file or a block takes the gap above it, since the gap below belongs to what follows the block.
  const isLast = tail === gapBelow || nextIndent.length < indent.length;
  const gapAbove = head.indexOf("\n", head.trimEnd().length) + 1;
  const joined = isLast ? head.slice(0, gapAbove) + tail : head + tail.slice(gapBelow.length);
  return withoutExport(symbols, joined, name);
}

function withoutExport({ exportList, exportLine }: SymbolRules, text: string, name: string): string {
  const entry = `(?=\\S)(?<![\\w$.]|\\bas\\s+|:\\s*)(["']?)${escapeRegExp(name)}\\1(?=\\s*[,}\\])])`;
  const forms = [`(?<=\\n)[ \\t]*${entry},[ \\t]*\\r?\\n`, `${entry},[ \\t]*`, `,\\s*${entry}`, entry].map(
    (form) => new RegExp(form),
  );
  const rest = exportLine ? text.replace(exportLine, (line, offered) => (offered === name ? "" : line)) : text;
  return rest.replace(exportList, (list) => {
    const form = forms.find((candidate) => candidate.test(list));
    return form ? list.replace(form, "") : list;
  });
}

/** Puts new code in a symbol's place. The old comments, decorators and `export` stay unless it brings its own. */
export async function withNewCode(
  grammar: Grammar,
  path: string,
  text: string,
  symbol: CodeSymbol,
  given: string,
): Promise<string> {
  const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", symbol.start) + 1))?.[0] ?? "";
  const lines = await reindented(
    grammar,
    path,
    given
      .replace(/^\uFEFF/, "")
      .replace(/\r\n?/g, "\n")
      .replace(/^\s*\n/, "")
      .trimEnd(),
    indent,
  );
  const code = lines.join(text.includes("\r\n") ? "\r\n" : "\n").trimStart();
  const uncommented = code.replace(/^(\s*(#.*|\/\/.*|\/\*[^]*?\*\/))+\s*/, "");
  const comments = LEADING_COMMENT.test(code)
    ? code.slice(0, code.length - uncommented.length)
    : text.slice(symbol.commented, symbol.start);
  const modifiers = LEADING_MODIFIER.test(uncommented) ? "" : text.slice(symbol.start, symbol.bare);
  return text.slice(0, symbol.commented) + comments + modifiers + uncommented + text.slice(symbol.end);
}

/** The lines inside a string keep their spaces, which are part of its value. A docstring's are not. */
async function reindented(grammar: Grammar, path: string, code: string, indent: string): Promise<string[]> {
  const own = /^[ \t]*/.exec(code)?.[0] ?? "";
  const inLiterals = new Set(
    (await parse(grammar, path, code))
      .all("string")
      .filter(({ parent }) => parent?.type !== "expression_statement")
      .flatMap(({ line, endLine }) => Array.from({ length: endLine - line }, (_, offset) => line + offset)),
  );
  return code.split("\n").map((line, row) => {
    const isKept = line === "" || !line.startsWith(own) || inLiterals.has(row);
    return isKept ? line : indent + line.slice(own.length);
  });
}
