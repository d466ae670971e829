import { groupBy } from "../../core/collections.js";

export interface RenameRules<T> {
  /** Each new id goes to at most one old item. */
  idOf(item: T): string;
  /** An old and a new item with an equal key are one. The surest key comes first. */
  keys: readonly ((item: T) => string)[];
  /** Where no key matches, the likeliest of the new items that are still free, if any is likely enough. */
  likeliest(old: T, free: readonly T[]): T | undefined;
}

/** Beyond this many pairs, only the keys show a rename. */
const MAX_COMPARISONS = 250_000;

/** The new item that each old one became. */
export function renamesAmong<T>(gone: readonly T[], added: readonly T[], rules: RenameRules<T>): Map<T, T> {
  const renames = new Map<T, T>();
  const taken = new Set<string>();
  const isFree = (item: T): boolean => !taken.has(rules.idOf(item));
  const indexes = rules.keys.map((keyOf) => ({ keyOf, items: groupBy(added, keyOf) }));
  const comparable = gone.length * added.length > MAX_COMPARISONS ? [] : added;
  for (const old of gone) {
    const [same] = indexes.flatMap(({ keyOf, items }) => items.get(keyOf(old))?.find(isFree) ?? []);
    const replacement = same ?? rules.likeliest(old, comparable.filter(isFree));
    if (!replacement) continue;
    renames.set(old, replacement);
    taken.add(rules.idOf(replacement));
  }
  return renames;
}
