import { z } from "zod";
import { jsonIn } from "../../../core/json.js";
import { folderOf, joinPath } from "../../../core/paths.js";

const Manifest = z.object({ scripts: z.record(z.string(), z.string()) });
const AT_INSTALL = /^(pre|post)?(install|prepare)$/;

/** The paths that a package.json names in the scripts which an install runs, directly or through other scripts. */
export function runAtInstall(manifest: string, text: string): string[] {
  const scripts = new Map(Object.entries(Manifest.safeParse(jsonIn(text)).data?.scripts ?? {}));
  const words = new Set([...scripts.keys()].filter((name) => AT_INSTALL.test(name)));
  // The loop also visits what it adds.
  for (const word of words) for (const next of scripts.get(word)?.match(/[\w@./:-]+/g) ?? []) words.add(next);
  return [...words]
    .filter((word) => !scripts.has(word))
    .map((word) => joinPath(folderOf(manifest), word))
    .flatMap((path) => [path, `${path}.js`]);
}
