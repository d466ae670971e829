import type { FileChange } from "../../core/change.js";
import { unique } from "../../core/collections.js";
import { isLockfile, kindOf } from "../../core/file-kind.js";
import { folderOf, nameOf } from "../../core/paths.js";
import type { Repository } from "../../core/ports/repository.js";
import type { Program } from "../../core/references.js";
import { programOf } from "../../languages/references/program.js";
import type { DanglingReference, Sources } from "../../languages/references/reader.js";
import { languagesWith } from "../../languages/registry.js";
import { entryPoints, publishedThrough } from "./published.js";
import { isCalledImplicitly } from "./rules/built-ins.js";
import { danglingIn, type Search, type SuspectModule } from "./rules/dangling.js";
import { filesNamedBy, isIndex, mentionsIn, moduleNameOf } from "./rules/mentions.js";
import { qualifiedNameOf, type Removal, removalsIn } from "./rules/removals.js";

export interface Deletion {
  removals: Removal[];
  references: DanglingReference[];
  /** What code outside the repository may use, with the file that offered it. */
  published: { removal: Removal; publisher: string }[];
}

/** Finds what a change removed, and all in `head` that still uses it. */
export async function searchReferences(
  repository: Pick<Repository, "files" | "read" | "filesMentioning">,
  base: string,
  head: string,
  changes: readonly FileChange[],
): Promise<Deletion> {
  const sourcesAt = async (commit: string): Promise<Sources> => ({
    files: new Set(await repository.files(commit)),
    read: (path) => repository.read(commit, path),
  });
  const [old, current] = await Promise.all([sourcesAt(base), sourcesAt(head)]);
  const [before, after] = [programOf(old), programOf(current)];

  const filesWith = (words: readonly string[]): Promise<string[]> =>
    repository.filesMentioning(head, unique(words.filter((word) => /^[^\n]+$/.test(word))));

  const removals: Removal[] = [];
  for (const { old_path, path, status } of changes) {
    const module = old_path !== null && (await before.module(old_path));
    if (module) removals.push(...removalsIn(old_path, module, status === "deleted" ? null : await after.module(path)));
  }
  const oldPaths = changes.flatMap(({ old_path }) => old_path ?? []);
  const gone = oldPaths.filter((path) => !current.files.has(path) && kindOf(path) !== "docs");
  const mentioning = unique([
    ...changes.filter(({ status }) => status !== "deleted").map(({ path }) => path),
    ...(await filesWith([
      ...removals.flatMap(({ name, owner }) => [name, ...(owner?.split(".") ?? [])]),
      ...gone.flatMap((path) => [nameOf(path), nameOf(folderOf(path))]),
      // It can reach a name without spelling it or its module.
      "getattr",
    ])),
    ...(await importersOf(
      oldPaths.filter((path) => before.rulesOf(path)),
      current,
      after,
      filesWith,
    )),
  ]);

  const oldPathOf = new Map(changes.map(({ path, old_path }) => [path, old_path]));
  const suspects: SuspectModule[] = [];
  for (const path of mentioning) {
    const module = await after.module(path);
    if (module) suspects.push({ path, oldPath: oldPathOf.get(path) ?? path, module });
  }
  const members = suspects.flatMap(({ module }) => module.definitions.flatMap((definition) => definition.members));
  const search: Search = { before, after, removals, survivingMembers: new Set(members.map(({ name }) => name)) };

  const references = implicitUses(removals);
  for (const language of languagesWith("references"))
    references.push(...((await language.references.brokenEntries?.(old, current)) ?? []));
  for (const suspect of suspects)
    references.push(...(await danglingIn(search, suspect)), ...filesNamedBy(search, suspect, gone));
  for (const path of mentioning.filter((file) => !after.rulesOf(file) && !isLockfile(file))) {
    if (kindOf(path) !== "docs" && !/ignore$|^CODEOWNERS$/.test(nameOf(path)))
      references.push(...(await mentionsIn(search, path, (await current.read(path)) ?? "", gone)));
  }

  const entries = await entryPoints(old);
  const published: Deletion["published"] = [];
  for (const removal of removals.filter(({ kind }) => kind !== "nested")) {
    const publisher = await publishedThrough(before, entries, removal);
    if (publisher !== null) published.push({ removal, publisher });
  }
  return { removals, references, published };
}

/** The files that may import these modules, directly or through any number of `export *`. */
async function importersOf(
  modules: readonly string[],
  { files }: Sources,
  program: Program,
  filesWith: (words: readonly string[]) => Promise<string[]>,
): Promise<string[]> {
  const found = new Set(modules);
  for (let round = modules; round.length > 0; ) {
    const folders = new Set(round.filter(isIndex).map(folderOf));
    const neighbours = [...files].filter((path) => folders.has(folderOf(path)));
    const fresh = unique([...neighbours, ...(await filesWith(round.map(moduleNameOf)))]).filter(
      (path) => !found.has(path),
    );
    const passingOn: string[] = [];
    for (const path of fresh) {
      found.add(path);
      if ((await program.module(path))?.stars.length) passingOn.push(path);
    }
    round = passingOn;
  }
  return [...found].filter((path) => files.has(path));
}

function implicitUses(removals: readonly Removal[]): DanglingReference[] {
  return removals
    .filter(
      ({ owner, name, kind, file }) =>
        owner !== null && kind === "function" && isCalledImplicitly(name) && kindOf(file) !== "test",
    )
    .map((removal) => ({
      path: removal.file,
      line: null,
      subject: qualifiedNameOf(removal),
      doubt: "the language calls it unasked",
    }));
}
