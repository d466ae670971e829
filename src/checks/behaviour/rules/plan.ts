import {
  definitionsIn,
  idOf,
  isCallable,
  type Located,
  MAIN_CODE,
  MODULE_CODE,
  type ModuleOutline,
  type OutlinedDefinition,
} from "../../../core/behaviour/outline.js";
import { groupBy, unique } from "../../../core/collections.js";
import { folderOf, nameOf, stemOf } from "../../../core/paths.js";
import type { RenameRules } from "../../rules/renames.js";
import { renamesAmong } from "../../rules/renames.js";

/** The changed files and those that use them, in both versions. A moved file has two paths. */
export interface Versions {
  old: ReadonlyMap<string, ModuleOutline>;
  now: ReadonlyMap<string, ModuleOutline>;
  moved: ReadonlyMap<string, string>;
  /** The names that the old tests use. */
  tested: ReadonlySet<string>;
}

/** Something to call in both versions. */
export interface DiffTarget {
  old: Located;
  now: Located;
  /** The changed definitions that it runs, by id. */
  covers: string[];
  /** `nearest` is the nearest public way to a change. The others are tried only where those did not reach it. */
  role: "nearest" | "caller" | "private";
}

export interface DiffPlan {
  /** What behaves, is in the new code, and was changed or added for old code to use. */
  changed: Located[];
  targets: DiffTarget[];
  /** Public functions and classes that have no replacement. */
  gone: Located[];
  notes: string[];
}

const isEntryFile = (path: string): boolean => /^(__init__|index|main|mod)$/.test(stemOf(path));
const rootOf = (name: string): string => name.split(".")[0] ?? name;
export const leafOf = (name: string): string => name.split(".").at(-1) ?? name;

/** The word by which an import names a module. */
export function moduleWordOf(path: string): string {
  return /^(__init__|index)$/.test(stemOf(path)) ? nameOf(folderOf(path)) : stemOf(path);
}

/** The definitions of a file's new version that its old one lacks, or has otherwise. */
export function changedIn(old: ModuleOutline | undefined, now: ModuleOutline): Located[] {
  return definitionsIn(now).filter(
    ({ definition }) => old?.definitions.get(definition.name)?.fingerprint !== definition.fingerprint,
  );
}

/** Whether one definition may run or read another. It errs towards yes, which costs only a comparison. */
export function dependsOn(user: Located, used: Located, outline: ModuleOutline | undefined): boolean {
  const { name, kind } = used.definition;
  if (idOf(user) === idOf(used) || name === MAIN_CODE || kind === "type") return false;
  const mentions = (word: string): boolean => user.definition.uses.has(word);
  if (user.path === used.path) return name === MODULE_CODE || (mentions(leafOf(name)) && mentions(rootOf(name)));
  const stem = moduleWordOf(used.path);
  const importsIt = ({ kind: its, fingerprint }: OutlinedDefinition): boolean =>
    its === "import" && fingerprint.includes(stem);
  if (user.definition.kind === "import")
    return mentions(leafOf(name)) || (name === "default" && importsIt(user.definition));
  return mentions(leafOf(name)) && [...(outline?.definitions.values() ?? [])].some(importsIt);
}

/** Finds what `dependsOn` a definition, in the order of the outlines, without asking each of them. */
export function usersAmong(outlines: ReadonlyMap<string, ModuleOutline>): (used: Located) => Located[] {
  const everything = [...outlines.values()].flatMap(definitionsIn).map((user, place) => ({ user, place }));
  const imports = everything.filter(({ user }) => user.definition.kind === "import");
  const byPath = groupBy(everything, ({ user }) => user.path);
  const byWord = groupBy(
    everything.flatMap((placed) => [...placed.user.definition.uses].map((word) => ({ word, placed }))),
    ({ word }) => word,
  );
  return (used) => {
    const { name } = used.definition;
    const suspects = unique([
      ...(byWord.get(leafOf(name)) ?? []).map(({ placed }) => placed),
      ...(name === MODULE_CODE ? (byPath.get(used.path) ?? []) : []),
      ...(name === "default" ? imports : []),
    ]);
    return suspects
      .filter(({ user }) => dependsOn(user, used, outlines.get(user.path)))
      .sort((a, b) => a.place - b.place)
      .map(({ user }) => user);
  };
}

export function diffPlanFor(versions: Versions): DiffPlan {
  const { old, now, moved } = versions;
  const movedFrom = new Map([...moved].map(([from, to]) => [to, from]));
  const oldPathOf = (path: string): string => movedFrom.get(path) ?? path;
  const usersOf = usersAmong(now);
  const everything = [...now.values()].flatMap(definitionsIn);
  const removed = [...old.values()]
    .flatMap(definitionsIn)
    .filter(({ path, definition }) => !now.get(moved.get(path) ?? path)?.definitions.has(definition.name));
  const rewritten = new Set(
    [...now.values()].flatMap((outline) => changedIn(old.get(oldPathOf(outline.path)), outline)).map(idOf),
  );
  // What still names something that is gone has changed as much as what was rewritten.
  const orphaned = new Set(removed.flatMap((used) => usersOf(used).map(idOf)));
  const edited = everything.filter((located) => rewritten.has(idOf(located)) || orphaned.has(idOf(located)));
  const { predecessors, gone, notes } = matchVersions(versions, edited);

  const targets = new Map<string, DiffTarget>();
  const addTarget = (located: Located, role: DiffTarget["role"], change: Located): boolean => {
    const before = predecessors.get(idOf(located));
    if (!before) return false;
    const target = targets.get(idOf(located)) ?? { old: before, now: located, covers: [], role };
    targets.set(idOf(located), {
      ...target,
      covers: unique([...target.covers, idOf(change)]),
      role: role === "nearest" ? role : target.role,
    });
    return true;
  };
  const isOpen = (located: Located): boolean => {
    const before = predecessors.get(idOf(located));
    if (!before || !isCallable(before.definition) || !before.definition.isPublic) return false;
    const isReshaped = !acceptsOldCalls(before.definition, located.definition);
    return !(isInternal(before, versions) && (isReshaped || /(^|\/)_(?!_)|(^|\/)internal\//.test(before.path)));
  };

  const changed = edited.filter((change) => {
    const seen = new Set([idOf(change)]);
    let isUsed = false;
    const queue: [Located, DiffTarget["role"]][] = [[change, "nearest"]];
    for (const [located, role] of queue) {
      const before = predecessors.get(idOf(located))?.definition;
      const opens = isOpen(located);
      if (opens) addTarget(located, role, change);
      else if (before && isCallable(before) && hasSameParameters(before, located.definition))
        addTarget(located, "private", change);
      isUsed ||= before !== undefined && before.kind !== "import" && before.kind !== "type";
      for (const user of usersOf(located).filter((other) => !seen.has(idOf(other)))) {
        seen.add(idOf(user));
        queue.push([user, opens ? "caller" : role]);
      }
    }
    const isLoneConstant = change.definition.kind === "value" && change.definition.isPublic;
    if (isLoneConstant && ![...targets.values()].some(({ covers }) => covers.includes(idOf(change))))
      addTarget(change, "nearest", change);
    return isUsed || change.definition.name === MODULE_CODE;
  });
  return { changed, targets: [...targets.values()], gone, notes };
}

/** Other shipped code uses it, and neither the tests nor a package's entry point do. */
function isInternal(located: Located, { old, tested }: Versions): boolean {
  const users = [...old.values()].flatMap(definitionsIn).filter((user) => dependsOn(user, located, old.get(user.path)));
  const isPublished =
    isEntryFile(located.path) || users.some(({ definition }) => definition.kind === "import" && definition.isPublic);
  return users.length > 0 && !isPublished && !tested.has(leafOf(located.definition.name));
}

function hasSameParameters(old: OutlinedDefinition, now: OutlinedDefinition): boolean {
  const namesOf = ({ parameters }: OutlinedDefinition): string => (parameters ?? []).map(({ name }) => name).join();
  return now.kind === "import" || namesOf(old) === namesOf(now);
}

function acceptsOldCalls(old: OutlinedDefinition, now: OutlinedDefinition): boolean {
  if (!isCallable(now) || !old.parameters || !now.parameters) return true;
  const [before, after] = [old.parameters, now.parameters];
  const isReordered = before.some(
    ({ name }, at) => after[at]?.name !== name && after.some((other) => other.name === name),
  );
  return !isReordered && after.length >= before.length && after.slice(before.length).every(({ optional }) => optional);
}

/** The same name in another file; the same code under another name; or the file's only new one with those parameters. */
const RENAME_RULES: RenameRules<Located> = {
  idOf,
  keys: [
    ({ definition: { kind, name } }) => `${kind} ${name}`,
    ({ definition: { kind, isPublic, name, fingerprint } }) =>
      `${kind} ${isPublic} ${fingerprint.replace(/[\p{L}\p{N}_$]+/gu, (word) => (word === leafOf(name) ? "" : word))}`,
  ],
  likeliest({ path, definition: old }, free) {
    const alike = free.filter(
      ({ path: own, definition }) =>
        own === path &&
        definition.kind === old.kind &&
        definition.isPublic === old.isPublic &&
        hasSameParameters(old, definition),
    );
    return alike.length === 1 ? alike[0] : undefined;
  },
};

/** What each new definition was in the old code: itself, or one that was renamed or moved. */
function matchVersions(
  versions: Versions,
  edited: readonly Located[],
): Pick<DiffPlan, "gone" | "notes"> & { predecessors: Map<string, Located> } {
  const { old, now, moved } = versions;
  const predecessors = new Map<string, Located>();
  const missing: Located[] = [];
  for (const before of [...old.values()].flatMap(definitionsIn)) {
    const path = moved.get(before.path) ?? before.path;
    const definition = now.get(path)?.definitions.get(before.definition.name);
    const isWithdrawn = before.definition.isPublic && definition?.isPublic === false && definition.kind !== "import";
    if (definition && !isWithdrawn) predecessors.set(idOf({ path, definition }), before);
    else if (isCallable(before.definition)) missing.push(before);
  }

  const notes: string[] = [];
  // A name that is no longer public is not its own replacement.
  const missingIds = new Set(missing.map(idOf));
  const added = edited.filter((located) => !predecessors.has(idOf(located)) && !missingIds.has(idOf(located)));
  const replacements = renamesAmong(missing, added, RENAME_RULES);
  const gone = missing.filter((before) => {
    const replacement = replacements.get(before);
    if (replacement) predecessors.set(idOf(replacement), before);
    if (!before.definition.isPublic) return false;
    if (replacement) notes.push(`Uses of ${idOf(before)} outside this repository: it is now ${idOf(replacement)}.`);
    else if (isInternal(before, versions)) notes.push(`Uses of ${idOf(before)} outside this repository: it is gone.`);
    else return true;
    return false;
  });
  return { predecessors, gone, notes };
}
