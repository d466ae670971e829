import type { Module, ModuleDefinition } from "../../../core/references.js";
import { named } from "./named.js";

/** A name that a file had at the base, and has no longer. */
export interface Removal {
  file: string;
  name: string;
  /** The class or object, still there, that it was a member of. */
  owner: string | null;
  kind: ModuleDefinition["kind"] | "export" | "nested";
  registered: boolean;
  /** It called the method that it overrode, which now takes its place. */
  wasOverride?: boolean;
}

export function qualifiedNameOf({ owner, name }: Pick<Removal, "owner" | "name">): string {
  return owner === null ? name : `${owner}.${name}`;
}

/** `after` is null for a file that was deleted. */
export function removalsIn(file: string, before: Module, after: Module | null): Removal[] {
  const compare = (
    old: readonly ModuleDefinition[],
    current: readonly ModuleDefinition[],
    owner: string | null,
  ): Removal[] =>
    old.flatMap(({ name, kind, registered, members, body }) => {
      const kept = named(current, name);
      if (kept.length === 0) {
        const wasOverride = [`super().${name}(`, `super.${name}(`].some((call) => body?.includes(call));
        return [{ file, name, owner, kind, registered, wasOverride }];
      }
      // What is now imported has moved, and its members with it.
      if (kept.some((definition) => definition.kind === "import")) return [];
      return compare(
        members,
        kept.flatMap((definition) => definition.members),
        qualifiedNameOf({ owner, name }),
      );
    });
  const defined = compare(before.definitions, after?.definitions ?? [], null);
  const definedNames = new Set(defined.map(qualifiedNameOf));
  const bare = (kind: Removal["kind"], names: readonly string[]): Removal[] =>
    names
      .filter((name) => !definedNames.has(name))
      .map((name) => ({ file, name, owner: null, kind, registered: false }));
  const exported = [...(before.exports?.keys() ?? [])].filter((name) => !after?.exports?.has(name));
  const nested = after ? before.nested.filter((name) => !after.nested.includes(name)) : [];
  return [...defined, ...bare("export", exported), ...bare("nested", nested)];
}
