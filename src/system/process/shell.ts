// Enough of POSIX shell syntax to see which programs a test command runs. Commands themselves are run by `sh`.
import { escapeRegExp } from "../../core/text.js";

export interface SimpleCommand {
  /** As written. */
  text: string;
  /** Unquoted, without the variable assignments in front. */
  words: string[];
  /** The same words, as written. */
  written: string[];
  /** The operator that follows it, or "" for the last. */
  next: string;
}

const TOKEN = /(&&|\|\||[;|\n]|&(?![>\d]))|((?:'[^']*'|"(?:\\[^]|[^"\\])*"|\$\([^)]*\)|\\[^]|[<>]&|&>|[^\s;|&])+)/g;

export function simpleCommands(line: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  let written: string[] = [];
  let start = 0;
  const finish = (end: number, next: string): void => {
    const text = line.slice(start, end).trim();
    if (text !== "") commands.push({ text, words: written.map(unquote), written, next });
    written = [];
    start = end + next.length;
  };
  for (const { 1: operator, 2: word = "", index } of line.matchAll(TOKEN)) {
    if (operator) finish(index, operator);
    else if (written.length > 0 || !/^\w+=/.test(word)) written.push(word);
  }
  finish(line.length, "");
  return commands;
}

export function joinCommands(commands: readonly Pick<SimpleCommand, "text" | "next">[]): string {
  return commands
    .map(({ text, next }, index) => (index < commands.length - 1 ? `${text} ${next || "&&"} ` : text))
    .join("");
}

/** The line with each simple command of a kind rewritten from its program on, and all else as it was. */
export function rewriteCommands(
  line: string,
  isOfKind: (words: readonly string[]) => boolean,
  rewrite: (text: string) => string,
): string {
  let [done, rest] = ["", line];
  for (const { text, words, written } of simpleCommands(line)) {
    const [start, end] = [rest.indexOf(text), rest.indexOf(text) + text.length];
    const program = start + Math.max(0, text.search(new RegExp(`(?<!\\S)${escapeRegExp(written[0] ?? "")}`)));
    done += isOfKind(words) ? rest.slice(0, program) + rewrite(rest.slice(program, end)) : rest.slice(0, end);
    rest = rest.slice(end);
  }
  return done + rest;
}

function unquote(word: string): string {
  return word.replace(
    /'([^']*)'|"((?:\\[^]|[^"\\])*)"|\\([^])/g,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? "",
  );
}

export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Whether a program takes a script as its first argument. */
export function isInterpreter(program: string): boolean {
  return /(^|\/)((ba|da|z|k)?sh|python[\d.]*|node|tsx|ts-node|bun|ruby|perl|php)$/.test(program);
}
