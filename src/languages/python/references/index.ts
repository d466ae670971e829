import { unique } from "../../../core/collections.js";
import { ancestry, folderOf, joinPath, nameOf } from "../../../core/paths.js";
import type { Program } from "../../../core/references.js";
import { wordSet } from "../../../core/text.js";
import type { ReferenceReader } from "../../references/reader.js";
import { readPython } from "./module.js";

const GLOBALS = wordSet(`abs aiter all anext any ascii bin bool bytes callable chr dict dir divmod enumerate filter
  float format hash hex id input int iter len list map max min next object oct open ord pow print range repr reversed
  round set slice sorted str sum super tuple type zip ConnectionError FileNotFoundError PermissionError TimeoutError`);

export const references: ReferenceReader = {
  globals: GLOBALS,
  dottedExtension: ".py",
  isPackage: (file) => nameOf(file) === "__init__.py",
  read: readPython,
  locator: ({ files }) => locatorAmong(files),
  entryPoints: async ({ files }) =>
    [...files].filter(
      (path) => nameOf(path) === "__init__.py" && !files.has(joinPath(folderOf(folderOf(path)), "__init__.py")),
    ),
};

function locatorAmong(files: ReadonlySet<string>): Program["locate"] {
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
