import { isSource, kindOf } from "../../core/file-kind.js";
import type { Repository } from "../../core/ports/repository.js";
import type { Program } from "../../core/references.js";
import { programOf } from "../../languages/references/program.js";
import { moduleNameOf } from "../references/rules/mentions.js";
import { resolve } from "../references/rules/resolve.js";

/** Those of the paths that ship: by their place, or because shipped code imports them though they look like tooling. */
export async function shippedAmong(
  repository: Repository,
  commit: string,
  paths: readonly string[],
): Promise<Set<string>> {
  const shipped = new Set(paths.filter((path) => kindOf(path) === "shipped"));
  const doubtful = paths.filter((path) => isSource(path) && kindOf(path) === "support");
  if (doubtful.length === 0) return shipped;
  const files = new Set(await repository.files(commit));
  const program = programOf({ files, read: (path) => repository.read(commit, path) });
  for (const importer of await repository.filesMentioning(commit, doubtful.map(moduleNameOf))) {
    if (kindOf(importer) !== "shipped") continue;
    const imported = await importsOf(program, importer);
    for (const path of doubtful) if (imported.has(path)) shipped.add(path);
  }
  return shipped;
}

async function importsOf(program: Program, importer: string): Promise<Set<string | null>> {
  const imported = new Set<string | null>();
  for (const { chain } of (await program.module(importer))?.uses ?? []) {
    if (!chain.from) continue;
    imported.add(await program.locate(importer, chain.from));
    // `from tools import search` names a module of the package.
    const target = await resolve(program, importer, chain);
    if ("file" in target) imported.add(target.file);
  }
  return imported;
}
