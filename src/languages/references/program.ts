import { parse as parseYaml } from "yaml";
import { unique } from "../../core/collections.js";
import { memoised } from "../../core/memoised.js";
import { ancestry, folderOf, isWithin, joinPath, nameOf } from "../../core/paths.js";
import { BUILT_IN, emptyModule, type Module, OWN_EXPORTS, type Program } from "../../core/references/module.js";
import { readJavaScript } from "../javascript/references/module.js";
import { fileAt, packagesIn, type Sources, sourceOf } from "../javascript/references/packages.js";
import { readPython } from "../python/references/module.js";
import { parse } from "../syntax/parse.js";
import { grammarOf } from "../syntax.js";

export function readsReferences(path: string): boolean {
  return /\.(pyi?|[cm]?[jt]sx?)$/.test(path);
}

/** The Python, JavaScript and TypeScript modules among some files. Each is parsed when it is first asked for. */
export function programOf(sources: Sources): Program {
  const python = pythonLocator(sources.files);
  const javascript = javascriptLocator(sources);
  return {
    module: memoised(async (file: string): Promise<Module | null> => {
      const grammar = readsReferences(file) ? grammarOf(file) : null;
      const text = grammar && (await sources.read(file));
      if (!grammar || text === null) return nameOf(file) === "__init__.py" ? emptyModule(null) : null;
      return (grammar === "python" ? readPython : readJavaScript)(await parse(grammar, text, file));
    }),
    locate: memoised(async (importer: string, specifier: string): Promise<string | null> => {
      if (specifier === BUILT_IN.from) return null;
      if (specifier === OWN_EXPORTS.from) return importer;
      return (grammarOf(importer) === "python" ? python : javascript)(importer, specifier);
    }),
  };
}

type Locator = (importer: string, specifier: string) => Promise<string | null>;

function pythonLocator(files: ReadonlySet<string>): Locator {
  const folders = new Set(
    [...files].filter((path) => path.endsWith(".py")).flatMap((path) => ancestry(folderOf(path))),
  );
  const isPackage = (folder: string): boolean => folder !== "" && files.has(`${folder}/__init__.py`);
  const roots = [...folders].filter((folder) => !ancestry(folder).some(isPackage));
  const fileOf = (path: string): string | null =>
    [joinPath(path, "__init__.py"), `${path}.py`, `${path}.pyi`].find((file) => files.has(file)) ?? null;
  // A folder with no __init__.py is a package all the same.
  const namespaceOf = (path: string): string | null => (folders.has(path) ? joinPath(path, "__init__.py") : null);

  return async (importer, specifier) => {
    const dots = /^\.*/.exec(specifier)?.[0].length ?? 0;
    const route = specifier.slice(dots).replaceAll(".", "/");
    const above = ancestry(folderOf(importer));
    if (dots > 0) {
      const path = joinPath(above[dots - 1] ?? "", route);
      return (route === "" ? null : fileOf(path)) ?? namespaceOf(path);
    }
    const near = above.filter((folder) => !isPackage(folder)).flatMap((folder) => [folder, joinPath(folder, "src")]);
    const paths = unique([...near, ...roots]).map((root) => joinPath(root, route));
    return (
      [...paths.map(fileOf), ...paths.slice(0, near.length).map(namespaceOf)].find((file) => file !== null) ?? null
    );
  };
}

function javascriptLocator(sources: Sources): Locator {
  const { files } = sources;
  const packages = memoised(() => packagesIn(sources));
  const aliases = memoised((folder: string) => aliasesOf(sources, folder));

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

/** The `paths` and `baseUrl` of the TypeScript settings in a folder, relative to the repository's root. */
async function aliasesOf(sources: Sources, folder: string): Promise<Map<string, string[]>> {
  const aliases = new Map<string, string[]>();
  for (const name of ["tsconfig.base.json", "tsconfig.app.json", "tsconfig.json", "jsconfig.json"]) {
    const text = sources.files.has(joinPath(folder, name)) ? await sources.read(joinPath(folder, name)) : null;
    const { baseUrl, paths } = compilerOptionsIn(text ?? "");
    const below = (target: unknown): string =>
      joinPath(folder, typeof baseUrl === "string" ? baseUrl : "", String(target));
    for (const [pattern, targets] of Object.entries(paths ?? {})) aliases.set(pattern, [targets].flat().map(below));
    if (baseUrl !== undefined && !aliases.has("*")) aliases.set("*", [below("*")]);
  }
  return aliases;
}

function compilerOptionsIn(text: string): { baseUrl?: unknown; paths?: object } {
  // Without its comments the file is YAML, which forgives the trailing commas that JSON does not.
  const bare = text.replace(/("(?:\\.|[^"\\])*")|\/\/.*|\/\*[^]*?\*\//g, "$1").replaceAll("\t", " ");
  try {
    return (parseYaml(bare, { logLevel: "error" }) as { compilerOptions?: object } | null)?.compilerOptions ?? {};
  } catch {
    return {};
  }
}
