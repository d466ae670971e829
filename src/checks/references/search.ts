import { unique } from "../../core/collections.js";
import { isLockfile, kindOf } from "../../core/file-kind.js";
import { folderOf, nameOf } from "../../core/paths.js";
import type { DanglingReference } from "../../languages/references/reader.js";
import { languagesWith } from "../../languages/registry.js";
import { isCalledImplicitly } from "./rules/built-ins.js";
import {
  type Comparison,
  changedModules,
  definitionsIn,
  isShipped,
  likelyUsers,
  oldPathOf,
  type Snapshot,
} from "./rules/comparison.js";
import { danglingIn, type Search, type SuspectModule } from "./rules/dangling.js";
import { filesNamedBy, isIndex, mentionsIn, moduleNameOf } from "./rules/mentions.js";
import { qualifiedNameOf, type Removal, removalsIn } from "./rules/removals.js";

export interface Deletion {
  removals: Removal[];
  references: DanglingReference[];
}

/**
 * Finds what a change removed, and all that still uses it. A `quick` search is for a change that claims no delete: it
 * parses only shipped code, and only the files that are likely to use a removed name.
 */
export async function searchReferences(comparison: Comparison, depth: "full" | "quick"): Promise<Deletion> {
  const { before, after } = comparison;
  const changes = comparison.changes.filter(({ path, old_path }) => depth === "full" || isShipped(old_path ?? path));
  const removals: Removal[] = [];
  for (const { old_path, path, status } of changes) {
    const module = old_path !== null && (await before.module(old_path));
    if (module) removals.push(...removalsIn(old_path, module, status === "deleted" ? null : await after.module(path)));
  }
  const oldPaths = changes.flatMap(({ old_path }) => old_path ?? []);
  const gone = oldPaths.filter((path) => !after.files.has(path) && kindOf(path) !== "docs");
  if (depth === "quick" && removals.length + gone.length === 0) return { removals, references: [] };
  const mentioning = unique([
    ...changes.filter(({ status }) => status !== "deleted").map(({ path }) => path),
    ...(await (depth === "full" ? allUsers(comparison, removals, gone) : nearUsers(after, removals, gone))),
  ]);

  const suspects: SuspectModule[] = [];
  for (const path of mentioning) {
    const module = await after.module(path);
    if (module) suspects.push({ path, oldPath: oldPathOf(comparison, path), module });
  }
  const members = suspects.flatMap(({ module }) => module.definitions.flatMap((definition) => definition.members));
  const gained = (await changedModules(comparison)).flatMap(({ old, current }) => {
    const had = new Set(definitionsIn(old).map(qualifiedNameOf));
    return definitionsIn(current).filter((one) => one.owner !== null && !had.has(qualifiedNameOf(one)));
  });
  const namesOf = (list: readonly { name: string }[]): Set<string> => new Set(list.map(({ name }) => name));
  const search: Search = {
    before,
    after,
    removals,
    depth,
    survivingMembers: namesOf(members),
    gainedMembers: namesOf(gained),
    goneModules: new Set(gone.map(moduleNameOf)),
  };

  const references = depth === "full" ? implicitUses(removals) : [];
  for (const language of languagesWith("references"))
    references.push(...((await language.references.brokenEntries?.(before, after)) ?? []));
  for (const suspect of suspects)
    references.push(...(await danglingIn(search, suspect)), ...filesNamedBy(search, suspect, gone));
  for (const path of mentioning.filter((file) => !after.rulesOf(file) && !isLockfile(file))) {
    if (kindOf(path) !== "docs" && !/ignore$|^CODEOWNERS$/.test(nameOf(path)))
      references.push(...(await mentionsIn(search, path, (await after.read(path)) ?? "", gone)));
  }
  return { removals, references };
}

async function allUsers(
  { before, after, changes }: Comparison,
  removals: readonly Removal[],
  gone: readonly string[],
): Promise<string[]> {
  const modules = changes.flatMap(({ old_path }) => (old_path !== null && before.rulesOf(old_path) ? old_path : []));
  const words = [
    ...removals.flatMap(({ name, owner }) => [name, ...(owner?.split(".") ?? [])]),
    ...gone.flatMap((path) => [nameOf(path), nameOf(folderOf(path))]),
    // It can reach a name without spelling it or its module.
    "getattr",
  ];
  return [...(await after.filesWith(words)), ...(await importersOf(modules, after))];
}

async function nearUsers(after: Snapshot, removals: readonly Removal[], gone: readonly string[]): Promise<string[]> {
  // Others seldom take a name from a module that only imported it, unless that is what the module is for.
  const reachable = removals.filter(({ kind, file }) => kind !== "nested" && (kind !== "import" || isIndex(file)));
  const sought = [
    ...reachable.map(({ file, name, owner }) => ({ file, name, owner, context: owner ?? moduleNameOf(file) })),
    ...gone.map((file) => ({ file, name: moduleNameOf(file), context: nameOf(folderOf(file)) })),
  ];
  const [spelling, ...users] = await Promise.all([
    after.filesWith(removals.filter(({ kind, owner }) => kind !== "import" && owner === null).map(({ name }) => name)),
    ...sought.map((one) => likelyUsers(after, one)),
    ...removals
      .filter(({ kind }) => kind === "import")
      .map(({ file, name }) => likelyUsers(after, { file, name, context: moduleNameOf(file) }, 0)),
  ]);
  return [...users.flat(), ...spelling.filter((path) => !after.rulesOf(path) && kindOf(path) !== "test")];
}

/** The files that may import these modules, directly or through any number of `export *`. */
async function importersOf(modules: readonly string[], snapshot: Snapshot): Promise<string[]> {
  const { files } = snapshot;
  const found = new Set(modules);
  for (let round = modules; round.length > 0; ) {
    const folders = new Set(round.filter(isIndex).map(folderOf));
    const neighbours = [...files].filter((path) => folders.has(folderOf(path)));
    const fresh = unique([...neighbours, ...(await snapshot.filesWith(round.map(moduleNameOf)))]).filter(
      (path) => !found.has(path),
    );
    const passingOn: string[] = [];
    for (const path of fresh) {
      found.add(path);
      if ((await snapshot.module(path))?.stars.length) passingOn.push(path);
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
