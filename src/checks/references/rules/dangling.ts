import { fitsParts } from "../../../core/outline.js";
import {
  extended,
  HERE,
  holderOf,
  type Module,
  type NameChain,
  type Program,
  type Use,
} from "../../../core/references.js";
import type { DanglingReference } from "../../../languages/references/reader.js";
import { isBuiltInMember } from "./built-ins.js";
import { named } from "./named.js";
import { qualifiedNameOf, type Removal } from "./removals.js";
import { resolve } from "./resolve.js";

export interface Search {
  before: Program;
  after: Program;
  removals: readonly Removal[];
  /** The names of the members that classes and objects still have. */
  survivingMembers: ReadonlySet<string>;
  /** The names of the members that the change gave them. */
  gainedMembers: ReadonlySet<string>;
  /** The names of the modules whose files are gone. */
  goneModules: ReadonlySet<string>;
  /** A `quick` search leaves out the weakest doubts, which most honest changes would raise. */
  depth: "full" | "quick";
}

/** A file of the candidate, and its name at the base. */
export interface SuspectModule {
  path: string;
  oldPath: string;
  module: Module;
}

type DanglingUse = Pick<DanglingReference, "subject" | "doubt">;

/** A use dangles if it leads nowhere now, and led somewhere at the base. So a use of another definition with the same name does not. */
export async function danglingIn(search: Search, suspect: SuspectModule): Promise<DanglingReference[]> {
  const references: DanglingReference[] = [];
  const note = (line: number, uses: readonly DanglingUse[]): void => {
    references.push(...uses.map((found) => ({ path: suspect.path, line, ...found })));
  };
  for (const use of suspect.module.uses) {
    const { chain, lookup, line, role, isGuarded } = use;
    if (role === "write") continue;
    const found = await (lookup === undefined
      ? direct(search, suspect, use)
      : byString(search, suspect, chain, lookup));
    const guard = isGuarded ? "the code around it may expect that" : null;
    note(
      line,
      found.map(({ subject, doubt }) => ({ subject, doubt: doubt ?? guard })),
    );
  }
  for (const { text, line } of suspect.module.strings) {
    if (await spellsRemoved(search, suspect, text)) note(line, [{ subject: text, doubt: "a string spells it" }]);
  }
  return references;
}

/** Whether a text such as `shop.cli:main` or `shop.tasks.send` names something that is gone. */
export async function spellsRemoved(
  search: Search,
  place: Omit<SuspectModule, "module">,
  text: string,
): Promise<boolean> {
  if (!/^\w+([.:]\w+){1,30}$/.test(text)) return false;
  const [from = "", ...names] = text.split(/[.:]/);
  // Any kind of file may hold a dotted name, so it is looked up as a module in that file's place would.
  for (const extension of search.after.rules.flatMap(({ dottedExtension }) => dottedExtension ?? [])) {
    const importer = { path: place.path + extension, oldPath: place.oldPath + extension };
    if (await isModuleGone(search, importer, from))
      return (await resolve(search.before, importer.oldPath, { from, names })).kind === "definition";
    for (let length = 1; length <= names.length; length++)
      if (await dangles(search, importer, { from, names: names.slice(0, length) })) return true;
  }
  return false;
}

async function isModuleGone(
  { before, after }: Search,
  place: Omit<SuspectModule, "module">,
  from: string,
): Promise<boolean> {
  return (await after.locate(place.path, from)) === null && (await before.locate(place.oldPath, from)) !== null;
}

async function dangles(
  { before, after }: Search,
  place: Omit<SuspectModule, "module">,
  chain: NameChain,
): Promise<boolean> {
  if ((await resolve(after, place.path, chain)).kind !== "missing") return false;
  return !["missing", "unknown"].includes((await resolve(before, place.oldPath, chain)).kind);
}

async function direct(search: Search, suspect: SuspectModule, use: Use): Promise<DanglingUse[]> {
  const { chain } = use;
  const { from, names } = chain;
  if (from && (await isModuleGone(search, suspect, from))) return [{ subject: from, doubt: null }];
  const name = names.at(-1);
  if (name === undefined) return [];
  const isBare = from === HERE && names.length === 1;
  const removals = named(search.removals, name);
  // Following a use parses each module on its way.
  const isUnbound = isBare && named(suspect.module.definitions, name).length === 0;
  if (search.depth === "quick" && removals.length === 0 && !search.goneModules.has(name) && !isUnbound) return [];
  const target = await resolve(search.after, suspect.path, chain);
  if (target.kind === "unknown" && !isBare) {
    if (removals.length > 0 && from?.includes("*") && names.length === 1)
      return [{ subject: name, doubt: "a computed import can reach it" }];
    return removals.flatMap((removal) => onUnknownValue(search, suspect, removal));
  }
  if (target.kind !== "missing") return [];
  const isBuiltIn = isBare && (await search.after.rulesOf(suspect.path)?.mayBeGlobal(name));
  if (!(await dangles(search, suspect, chain))) return isBare && !isBuiltIn ? unbound(search, suspect, removals) : [];
  const subject = removals[0] ? qualifiedNameOf(removals[0]) : name;
  if (isBuiltIn)
    return removals.every(({ kind }) => kind === "import") ? [] : [{ subject, doubt: "the name now means a built-in" }];
  if (!target.isOpen) return [{ subject, doubt: await doubtAboutMember(search, suspect, use) }];
  return removals.some(({ wasOverride }) => wasOverride)
    ? []
    : [{ subject, doubt: "it may come from code that is not read" }];
}

/** A value may be of a subclass, or of another class than its annotation says. */
async function doubtAboutMember(search: Search, { path }: SuspectModule, { chain, call }: Use): Promise<string | null> {
  const name = chain.names.at(-1) ?? "";
  const holder = await resolve(search.after, path, holderOf(chain));
  if (holder.kind !== "definition") return null;
  if (search.gainedMembers.has(name)) return "another class now has it, and the value may be of that class";
  if (named(search.removals, name).length === 0) return "the value may be of another class";
  const isHarmless = search.depth === "quick" && !call && !search.after.rulesOf(path)?.isStrict;
  return isHarmless ? "reading it gives undefined" : null;
}

/** A name with no definition in sight was an inner function, or is a global that another script defined. */
async function unbound(
  { before }: Search,
  { oldPath }: SuspectModule,
  removals: readonly Removal[],
): Promise<DanglingUse[]> {
  for (const { file, name, kind } of removals.filter(({ owner }) => owner === null)) {
    if (file === oldPath) return [{ subject: name, doubt: null }];
    const isScript = kind !== "nested" && (await before.module(file))?.exports?.size === 0;
    if (isScript) return [{ subject: name, doubt: `it was a global of the script ${file}` }];
  }
  return [];
}

/** `thing.put()`, where nothing says what `thing` is. */
function onUnknownValue(
  { before, survivingMembers, depth }: Search,
  { oldPath, module }: SuspectModule,
  removal: Removal,
): DanglingUse[] {
  const { owner, name, file, kind } = removal;
  if (owner === null || before.rulesOf(file) !== before.rulesOf(oldPath)) return [];
  const knowsOwner = file === oldPath || module.uses.some(({ chain }) => chain.names.includes(owner));
  const hasNamesake = survivingMembers.has(name) || isBuiltInMember(name) || kind !== "function";
  if (depth === "quick" ? hasNamesake || removal.wasOverride : hasNamesake && !knowsOwner) return [];
  const doubt = depth === "full" && knowsOwner && !hasNamesake ? null : `nothing says whether this value is a ${owner}`;
  return [{ subject: qualifiedNameOf(removal), doubt }];
}

async function byString(
  search: Search,
  suspect: SuspectModule,
  holder: NameChain,
  lookup: string,
): Promise<DanglingUse[]> {
  if (search.depth === "quick" && !/[a-z]/i.test(lookup)) return [];
  const parts = lookup.split("*");
  const isUnknown = await isUnknownValue(search.after, suspect.path, holder);
  const uses: DanglingUse[] = [];
  for (const removal of search.removals.filter(
    ({ name, kind }) => kind !== "nested" && kind !== "import" && fitsParts(parts, name),
  )) {
    // Any value may be an object of any class, but it is seldom a module unless it was imported.
    const mayHold = removal.owner !== null || holder.from?.includes("*") === true;
    const isSpelt =
      search.before.rulesOf(removal.file)?.dottedExtension !== undefined &&
      suspect.module.strings.some(({ text }) => text === removal.name);
    const isReached = isUnknown
      ? isSpelt || (mayHold && /[a-z]/i.test(lookup))
      : await dangles(search, suspect, extended(holder, removal.name));
    if (isReached) uses.push({ subject: qualifiedNameOf(removal), doubt: "a lookup by string can reach it" });
  }
  return uses;
}

async function isUnknownValue(program: Program, file: string, chain: NameChain): Promise<boolean> {
  const target = await resolve(program, file, chain);
  return target.kind === "unknown" || (target.kind === "definition" && target.definition.kind === "value");
}
