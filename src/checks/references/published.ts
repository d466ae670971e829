import { kindOf } from "../../core/file-kind.js";
import { folderOf, joinPath, nameOf } from "../../core/paths.js";
import { extended, OWN_EXPORTS, type Program } from "../../core/references/module.js";
import type { Removal } from "../../core/references/removals.js";
import { resolve } from "../../core/references/resolve.js";
import { packagesIn, type Sources, sourceOf } from "../../languages/javascript/references/packages.js";

/** The files through which code outside the repository imports it. */
export async function entryPoints(sources: Sources): Promise<string[]> {
  const { files } = sources;
  const npm = (await packagesIn(sources))
    .filter(({ isPrivate }) => !isPrivate)
    .flatMap(({ folder, entries }) => entries.flatMap((entry) => sourceOf(files, folder, entry) ?? []));
  const python = [...files].filter(
    (path) => nameOf(path) === "__init__.py" && !files.has(joinPath(folderOf(folderOf(path)), "__init__.py")),
  );
  return [...new Set([...npm, ...python])].filter((path) => kindOf(path) === "shipped");
}

/** The entry point or `__all__` that offers a name to the outside, if any does. */
export async function publisherOf(
  program: Program,
  entries: readonly string[],
  { file, name, owner }: Pick<Removal, "file" | "name" | "owner">,
): Promise<string | null> {
  if (/^[_#]/.test(name)) return null;
  const [outermost = name] = owner?.split(".") ?? [];
  if ((await program.module(file))?.advertised.includes(outermost)) return file;
  for (const entry of entries) {
    const module = await program.module(entry);
    const names = [outermost, ...(module?.exports?.keys() ?? module?.definitions.map((found) => found.name) ?? [])];
    for (const offered of new Set(names)) {
      const target = await resolve(program, entry, extended(OWN_EXPORTS, offered));
      const isIt = target.kind === "definition" && target.definition.name === outermost;
      if (isIt && (target.file === file || entry === file)) return entry;
    }
  }
  return null;
}
