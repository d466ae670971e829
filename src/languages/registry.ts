import type { Dialect } from "./behaviour/dialect.js";
import type { FileSplitter } from "./file-splitter.js";
import { go } from "./go/index.js";
import { java } from "./java/index.js";
import { javascript } from "./javascript/index.js";
import type { Language, LanguageWith } from "./language.js";
import { python } from "./python/index.js";
import { rust } from "./rust/index.js";
import { shell } from "./shell/index.js";

export const LANGUAGES: readonly Language[] = [python, javascript, go, rust, java, shell];

export function languageOf(path: string): Language | null {
  return LANGUAGES.find(({ files }) => files.test(path)) ?? null;
}

export function languagesWith<C extends keyof Language>(capability: C): LanguageWith<C>[] {
  return LANGUAGES.filter((language): language is LanguageWith<C> => language[capability] !== undefined);
}

/** Null for a file whose language is unknown, or lacks the capability. */
export function languageWith<C extends keyof Language>(capability: C, path: string): LanguageWith<C> | null {
  return languagesWith(capability).find(({ files }) => files.test(path)) ?? null;
}

/** For a message, as in "Go, Rust and Java". */
export function namesOfLanguagesWith(capability: keyof Language, conjunction = "and"): string {
  const names = languagesWith(capability).flatMap((language) => language.names);
  return names.join(", ").replace(/,(?=[^,]*$)/, ` ${conjunction}`);
}

export function dialectOf(path: string): Dialect | null {
  return languageOf(path)?.behaviour ?? null;
}

export function splitterOf(path: string): FileSplitter | null {
  return LANGUAGES.flatMap((language) => language.splitterOf?.(path) ?? [])[0] ?? null;
}
