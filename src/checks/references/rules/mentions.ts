// Uses that no syntax tree shows: a file's name in a string, and names in settings, scripts and templates.

import { fitsParts } from "../../../core/outline.js";
import { folderOf, joinPath, nameOf, stemOf } from "../../../core/paths.js";
import type { Program } from "../../../core/references.js";
import { escapeRegExp } from "../../../core/text.js";
import type { DanglingReference } from "../../../languages/references/reader.js";
import { type Search, type SuspectModule, spellsRemoved } from "./dangling.js";
import { qualifiedNameOf } from "./removals.js";

/** Files that hold code in a form that is not parsed. */
const EMBEDS_CODE = /\.(vue|svelte|astro|html?|mdx|ipynb|pyx|jinja2?|j2|ejs|hbs)$/;
const DECLARES_ENTRY_POINTS = /^(pyproject\.toml|setup\.cfg)$/;

export function isIndex(path: string): boolean {
  return /^(index|__init__)$/.test(stemOf(path));
}

export function moduleNameOf(path: string): string {
  return isIndex(path) ? nameOf(folderOf(path)) || "index" : stemOf(path);
}

/** Whether a text such as `./jobs/nightly.py` or `nightly.py` may be this file's path. */
function mayName(text: string, file: string): boolean {
  return text.includes(".") && `/${file}`.endsWith(`/${text.replace(/^(\.{0,2}\/)+/, "")}`);
}

/** `specifier` has a `*` for each computed part. One that is all computed says nothing of any file. */
function mayImport(program: Program, importer: string, specifier: string, file: string): boolean {
  const route = program.rulesOf(importer)?.dottedExtension
    ? specifier.replaceAll(".", "/")
    : joinPath(specifier.startsWith(".") ? folderOf(importer) : "", specifier);
  const wanted = route.replace(/\.\w+$/, "").split("/");
  const names = file
    .replace(/\.\w+$/, "")
    .split("/")
    .slice(-wanted.length);
  return (
    /\w/.test(route) &&
    /\.\w+$/.test(file) &&
    names.length === wanted.length &&
    wanted.every((name, at) => fitsParts(name.split("*"), names[at] ?? ""))
  );
}

export function filesNamedBy(
  { after }: Search,
  { path, module }: SuspectModule,
  gone: readonly string[],
): DanglingReference[] {
  const computed = module.uses.flatMap(({ chain: { from }, line }) =>
    gone
      .filter((file) => from?.includes("*") && mayImport(after, path, from, file))
      .map((subject) => ({ path, line, subject, doubt: "a computed import can reach it" })),
  );
  const named = module.strings.flatMap(({ text, line }) =>
    gone
      .filter((file) => mayName(text, file))
      .map((subject) => ({ path, line, subject, doubt: "a string names the file" })),
  );
  return [...computed, ...named];
}

/** Settings, scripts and templates are searched as text. */
export async function mentionsIn(
  search: Search,
  path: string,
  text: string,
  gone: readonly string[],
): Promise<DanglingReference[]> {
  const hasWord = (within: string, word: string): boolean =>
    new RegExp(`(?<![\\w$-])${escapeRegExp(word)}(?![\\w$-])`).test(within);
  const defined = search.removals.filter(({ kind }) => kind !== "import" && kind !== "nested");
  const embedded = EMBEDS_CODE.test(path)
    ? defined.filter(({ file, owner }) => owner !== null || hasWord(text, moduleNameOf(file)))
    : [];
  const references: DanglingReference[] = [];
  for (const [index, row] of text.split("\n").entries()) {
    if (/^\s*(#|\/\/|<!--)/.test(row)) continue;
    const note = (subject: string, doubt: string | null): number =>
      references.push({ path, line: index + 1, subject, doubt });
    for (const word of row.match(/[\w./:-]+/g) ?? []) {
      const isEntryPoint = DECLARES_ENTRY_POINTS.test(nameOf(path)) && word.includes(":");
      const isHandler = defined.some(({ file, name }) => `/${word}`.endsWith(`/${stemOf(file)}.${name}`));
      if (isHandler || (await spellsRemoved(search, { path, oldPath: path }, word)))
        note(word, isEntryPoint ? null : "this file spells it");
      for (const file of gone) if (mayName(word, file)) note(file, "this file names it");
    }
    for (const removal of embedded)
      if (hasWord(row, removal.name)) note(qualifiedNameOf(removal), "this file is not parsed, and spells it");
  }
  return references;
}
