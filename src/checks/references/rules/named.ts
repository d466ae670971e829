import { groupBy } from "../../../core/collections.js";
import { memoisedByIdentity } from "../../../core/memoised.js";

const indexOf = memoisedByIdentity((items: readonly { name: string }[]) => groupBy(items, ({ name }) => name));

/** The items with this name, in order. A list is indexed once, since every use in a file asks it. */
export function named<T extends { name: string }>(items: readonly T[], name: string): T[] {
  return (indexOf(items).get(name) ?? []) as T[];
}
