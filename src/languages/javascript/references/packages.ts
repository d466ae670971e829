// The npm packages of a repository, and the source files that their manifests point at.

import { z } from "zod";
import { jsonIn } from "../../../core/json.js";
import { folderOf, joinPath, nameOf } from "../../../core/paths.js";
import type { Sources } from "../../references/reader.js";

export interface Package {
  folder: string;
  name: string;
  isPrivate: boolean;
  /** The files that importers and users reach, as the manifest spells them. */
  entries: string[];
  /** The targets of each subpath in `exports` and `imports`. */
  subpaths: Map<string, string[]>;
}

const Manifest = z.looseObject({ name: z.string().catch(""), private: z.boolean().catch(false) });
const EXTENSIONS = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts"];

export async function packagesIn(sources: Sources): Promise<Package[]> {
  const manifests = [...sources.files].filter((path) => nameOf(path) === "package.json");
  const packages = await Promise.all(
    manifests.map(async (path) => packageOf(folderOf(path), await sources.read(path))),
  );
  return packages.flat();
}

function packageOf(folder: string, text: string | null): Package[] {
  const manifest = Manifest.safeParse(jsonIn(text?.replace(/^\uFEFF/, "") ?? "")).data;
  if (!manifest) return [];
  const { name, main, module, types, exports, imports, bin } = manifest;
  const keyed = [exports, imports].flatMap((map) => Object.entries(typeof map === "object" ? (map ?? {}) : {}));
  const subpaths = new Map(keyed.filter(([key]) => /^[.#]/.test(key)).map(([key, value]) => [key, stringsIn(value)]));
  if (!subpaths.has(".")) subpaths.set(".", [...stringsIn([exports, main, module, types]), "index.js", "src/index.js"]);
  const declared = stringsIn([exports, main, module, types]);
  const entries = [...(declared.length > 0 ? declared : ["index.js"]), ...stringsIn(bin)];
  return [{ folder, name, isPrivate: manifest.private, entries, subpaths }];
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The file that a path means once extensions and `index` are tried. `./a.js` may well mean a.ts. */
export function fileAt(files: ReadonlySet<string>, path: string): string | null {
  const bare = path.replace(/(\.d)?\.[cm]?[jt]sx?$/, "");
  const guesses = [path, ...[bare, joinPath(path, "index")].flatMap((stem) => EXTENSIONS.map((end) => stem + end))];
  return guesses.find((guess) => files.has(guess)) ?? null;
}

/** The source of a manifest's target, which is often build output. */
export function sourceOf(files: ReadonlySet<string>, folder: string, target: string): string | null {
  const inner = joinPath(target).replace(/^(dist|lib|build|out)\/((esm|cjs|types|src)\/)?/, "");
  const guesses = [target, `src/${inner}`, inner].map((path) => fileAt(files, joinPath(folder, path)));
  return guesses.find((guess) => guess !== null) ?? null;
}
