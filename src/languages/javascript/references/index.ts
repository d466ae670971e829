import { memoised } from "../../../core/memoised.js";
import { ancestry, folderOf, isWithin, joinPath } from "../../../core/paths.js";
import type { Program } from "../../../core/references.js";
import type { DanglingReference, ReferenceReader, Sources } from "../../references/reader.js";
import { TYPESCRIPT } from "../grammar.js";
import { dependencies } from "./dependencies.js";
import { readJavaScript } from "./module.js";
import { fileAt, packagesIn, sourceOf } from "./packages.js";
import { aliasesOf } from "./tsconfig.js";

const globalsByHost = memoised(async () => Object.values((await import("globals")).default));

export const references: ReferenceReader = {
  mayBeGlobal: async (name) => name === "arguments" || (await globalsByHost()).some((host) => name in host),
  isStrict: false,
  typedFiles: TYPESCRIPT,
  constructorName: "constructor",
  dependencies,
  read: readJavaScript,
  locator,
  entryPoints,
  brokenEntries,
};

async function entryPoints(sources: Sources): Promise<string[]> {
  return (await packagesIn(sources))
    .filter(({ isPrivate }) => !isPrivate)
    .flatMap(({ folder, entries }) => entries.flatMap((entry) => sourceOf(sources.files, folder, entry) ?? []));
}

async function brokenEntries(old: Sources, current: Sources): Promise<DanglingReference[]> {
  return (await packagesIn(current)).flatMap(({ folder, entries }) =>
    entries
      .filter((entry) => sourceOf(old.files, folder, entry) !== null && sourceOf(current.files, folder, entry) === null)
      .map((entry) => ({ path: joinPath(folder, "package.json"), line: null, subject: entry, doubt: null })),
  );
}

function locator(sources: Sources): Program["locate"] {
  const { files } = sources;
  const packages = memoised(() => packagesIn(sources));
  const aliases = memoised((folder: string) => aliasesOf(sources, folder, packages));

  return async (importer, specifier) => {
    if (/^\.\.?(\/|$)/.test(specifier)) {
      const path = joinPath(folderOf(importer), specifier);
      const home = (await packages()).findLast(({ folder }) => folder === path);
      const main = home?.subpaths.get(".")?.map((target) => sourceOf(files, path, target));
      return fileAt(files, path) ?? main?.find((file) => file !== null) ?? null;
    }
    const guesses: (string | null)[] = [];
    for (const folder of ancestry(folderOf(importer))) {
      guesses.push(...substituted(await aliases(folder), specifier).map((path) => fileAt(files, path)));
    }
    for (const { folder, name, subpaths } of await packages()) {
      const isOwnImport = specifier.startsWith("#") && isWithin(folder, importer);
      if (!isOwnImport && (name === "" || !isWithin(name, specifier))) continue;
      const subpath = isOwnImport ? specifier : `.${specifier.slice(name.length)}`;
      guesses.push(...[...substituted(subpaths, subpath), subpath].map((target) => sourceOf(files, folder, target)));
    }
    return guesses.find((file) => file !== null) ?? null;
  };
}

/** The targets of each pattern that matches, with its `*` filled in. */
function substituted(patterns: ReadonlyMap<string, readonly string[]>, specifier: string): string[] {
  return [...patterns].flatMap(([pattern, targets]) => {
    const [head = "", tail] = pattern.split("*");
    if (tail === undefined) return pattern === specifier ? targets : [];
    if (!specifier.startsWith(head) || !specifier.endsWith(tail)) return [];
    return targets.map((target) => target.replace("*", specifier.slice(head.length, specifier.length - tail.length)));
  });
}
