import type { Dialect } from "./behaviour/dialect.js";
import type { FileSplitter } from "./file-splitter.js";
import type { OutlineReader } from "./outline/reader.js";
import type { SourceEdits } from "./probes/edits.js";
import type { FrameworkPatterns } from "./probes/patching.js";
import type { ReferenceReader } from "./references/reader.js";
import type { SymbolRules } from "./symbols/edits.js";
import type { Grammar } from "./syntax/grammar.js";
import type { MutationRules } from "./syntax/mutants.js";
import type { SyntaxNode } from "./syntax/node.js";
import type { Watcher } from "./watcher.js";

/**
 * All that cbc knows of one language. To add one, write a folder beside this file, and a line in `registry.ts`.
 *
 * Every optional member is a capability. A check asks for one with `languageWith`, and must list a file that gets null
 * under "not checked". No member keeps state or needs cleaning up, so each may be called again, and concurrently.
 * One that reads syntax may throw an `UnreadableSourceError`, which it must not catch.
 */
export interface Language extends Grammar {
  /** What users call it. */
  names: readonly string[];
  /** A test file that does not compile takes others with it, and the compiler names the lines at fault. */
  isCompiled?: boolean;
  interpreter?: Interpreter;
  /** Files that may hold types which are gone by the time the code runs. */
  typedFiles?: RegExp;
  /** The comments that steer its compiler. */
  directives?: RegExp;
  syntaxCheck?: SyntaxCheck;
  /** Global, and matched in comments and attributes. Its first group is the directive, without its explanation. */
  suppressions?: RegExp;
  /** Whether a function can be called with its name spelt nowhere: by the language, a framework or an interface. */
  hasUnseenCallers?(definition: SyntaxNode, name: string): boolean;
  /** For a source file or manifest that holds both code and what tests it. It is asked about every changed path. */
  splitterOf?(path: string): FileSplitter | undefined;
  outline?: OutlineReader;
  edits?: SourceEdits;
  watcher?: Watcher;
  framework?: FrameworkPatterns;
  mutants?: MutationRules;
  symbols?: SymbolRules;
  references?: ReferenceReader;
  behaviour?: Dialect;
}

export type LanguageWith<Capability extends keyof Language> = Language & Required<Pick<Language, Capability>>;

export interface Interpreter {
  /** Runs the script that is named after it. */
  command: string;
  /** The programs that take a script after `-c` or `-e`. */
  programs: RegExp;
  /** The first line of a script that has no extension. */
  shebang?: RegExp;
  /** Its lines are commands, which may start other scripts. */
  runsCommands?: boolean;
}

/** The language's own parser, which has the last word on a file that our grammar rejects. */
export interface SyntaxCheck {
  /** Given a JSON file that lists `{ path, text }`, it prints a list of answers as its last line. It never runs a text. */
  command: readonly [string, ...string[]];
  /** Our grammar accepts some wrong code, so it cannot clear a file alone. */
  isGrammarLenient?: boolean;
  /** The types of node that an installed parser may be too old for. */
  recentSyntax?: readonly string[];
}
