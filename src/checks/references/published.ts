import { unique } from "../../core/collections.js";
import { kindOf } from "../../core/file-kind.js";
import { extended, OWN_EXPORTS, type Program } from "../../core/references.js";
import type { Sources } from "../../languages/references/reader.js";
import { languagesWith } from "../../languages/registry.js";
import type { Removal } from "./rules/removals.js";
import { resolve } from "./rules/resolve.js";

/** The files through which code outside the repository imports it. */
export async function entryPoints(sources: Sources): Promise<string[]> {
  const found = await Promise.all(languagesWith("references").map(({ references }) => references.entryPoints(sources)));
  return unique(found.flat()).filter((path) => kindOf(path) === "shipped");
}

/** The entry point or `__all__` that offers a name to the outside, if any does. */
export async function publishedThrough(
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
