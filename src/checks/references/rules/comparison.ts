import type { FileChange } from "../../../core/change.js";
import { kindOf } from "../../../core/file-kind.js";
import type { Module, ModuleDefinition, Program } from "../../../core/references.js";
import type { Sources } from "../../../languages/references/reader.js";

/** One side of a change. */
export interface Snapshot extends Program, Sources {
  /** The text files that hold any of these whole words. */
  filesWith(words: readonly string[]): Promise<string[]>;
  /** The entry point or `__all__` that offers a name to code outside the repository, if any does. */
  publisherOf(definition: { file: string; name: string; owner: string | null }): Promise<string | null>;
}

export interface Comparison {
  before: Snapshot;
  after: Snapshot;
  changes: readonly FileChange[];
}

/** A changed source file. The side on which it does not exist is null. */
export interface ChangedModule {
  path: string;
  oldPath: string;
  old: Module | null;
  current: Module | null;
}

export const isShipped = (path: string): boolean => kindOf(path) === "shipped";

export async function changedModules({ before, after, changes }: Comparison): Promise<ChangedModule[]> {
  const modules: ChangedModule[] = [];
  for (const { path, old_path, status } of changes.filter((change) => isShipped(change.path))) {
    const old = old_path === null ? null : await before.module(old_path);
    const current = status === "deleted" ? null : await after.module(path);
    if (old || current) modules.push({ path, oldPath: old_path ?? path, old, current });
  }
  return modules;
}

export function oldPathOf({ changes }: Comparison, path: string): string {
  return changes.find((change) => change.path === path)?.old_path ?? path;
}

/** A module's definitions and their members. */
export function definitionsIn(module: Module | null): (ModuleDefinition & { owner: string | null })[] {
  return (module?.definitions ?? []).flatMap((definition) => [
    { ...definition, owner: null },
    ...definition.members.map((member) => ({ ...member, owner: definition.name })),
  ]);
}

/** A name that more files hold is too common for all of them to be parsed on every change. */
export const MAX_FILES_PER_NAME = 20;

/**
 * The shipped files that may use a name from `file`. A member's name must follow a dot. Where there are more than
 * `limit`, they must also hold `context`.
 */
export async function likelyUsers(
  snapshot: Snapshot,
  { file, name, owner, context }: { file: string; name: string; owner?: string | null; context: string },
  limit = MAX_FILES_PER_NAME,
): Promise<string[]> {
  const rules = snapshot.rulesOf(file);
  const all = (await snapshot.filesWith([name])).filter(
    (path) => rules && isShipped(path) && snapshot.rulesOf(path) === rules,
  );
  const texts = await Promise.all(all.map((path) => snapshot.read(path)));
  const users = all.filter((_, at) => !owner || texts[at]?.includes(`.${name}`));
  if (users.length <= limit) return users;
  const near = new Set(await snapshot.filesWith([context]));
  return users.filter((path) => near.has(path));
}
