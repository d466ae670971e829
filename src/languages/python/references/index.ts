import { unique } from "../../../core/collections.js";
import { memoised } from "../../../core/memoised.js";
import { ancestry, folderOf, joinPath, nameOf } from "../../../core/paths.js";
import type { Program } from "../../../core/references.js";
import type { ReferenceReader, Sources } from "../../references/reader.js";
import { dependencies } from "./dependencies.js";
import { readPython } from "./module.js";
import { BUILT_INS, MODULES } from "./standard.js";

export const references: ReferenceReader = {
  mayBeGlobal: async (name) => BUILT_INS.has(name) || /^__\w+__$/.test(name),
  isStrict: true,
  constructorName: "__init__",
  dependencies,
  dottedExtension: ".py",
  isPackage: (file) => nameOf(file) === "__init__.py",
  read: readPython,
  locator,
  entryPoints: async ({ files }) =>
    [...files].filter(
      (path) => nameOf(path) === "__init__.py" && !files.has(joinPath(folderOf(folderOf(path)), "__init__.py")),
    ),
};

function locator(sources: Sources): Program["locate"] {
  const { files } = sources;
  const declared = memoised(async () => {
    const texts = await Promise.all(
      [...files].filter((path) => dependencies.scopeOf(path) !== null).map((path) => sources.read(path)),
    );
    return new Set(texts.flatMap((text) => dependencies.declaredIn(text?.toLowerCase() ?? "")));
  });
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
    // `import redis` means the library, though a folder of the project may hold a redis.py.
    const [top = ""] = route.split("/");
    if (MODULES.has(top) || (await declared()).has(top)) {
      const homes = roots.filter((root) => root === "" || root === "src" || isPackage(joinPath(root, top)));
      if (!homes.some((root) => fileOf(joinPath(root, top)))) return null;
    }
    const paths = unique([...near, ...roots]).map((root) => joinPath(root, route));
    return (
      [...paths.map(fileOf), ...paths.slice(0, near.length).map(namespaceOf)].find((file) => file !== null) ?? null
    );
  };
}
