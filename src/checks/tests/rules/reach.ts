// Which code a change can affect, as far as names tell. It serves for tests that cannot be run to find out.
import { type Declaration, encloses, type Fragment } from "../../../core/outline.js";
import { escapeRegExp } from "../../../core/text.js";

export interface Reach {
  /** The declarations that changed, and those that use one. */
  names: Set<string>;
  /** The modules and data files that changed as a whole. Strings name these too. */
  files: readonly string[];
}

/** Nobody spells these names to run them. They run for whoever uses their class. */
const IMPLICIT = /^(__\w+__|constructor|set_?up\w*)$/i;

/** The names by which other code reaches the innermost of the chosen declarations. */
export function namesOf(chosen: readonly Declaration[], all: readonly Declaration[]): string[] {
  const isAround = (outer: Declaration, inner: Declaration): boolean =>
    encloses(outer, inner) && !encloses(inner, outer);
  return chosen
    .filter((outer) => !chosen.some((inner) => isAround(outer, inner)))
    .flatMap((own) => (IMPLICIT.test(own.name) ? all.filter((outer) => isAround(outer, own)) : own))
    .map(({ name }) => name);
}

export function changedNames(before: readonly Declaration[], after: readonly Declaration[]): string[] {
  const keyOf = ({ name, shape }: Declaration): string => `${name} ${shape}`;
  const onlyIn = (ours: readonly Declaration[], theirs: readonly Declaration[]): Declaration[] => {
    const keys = new Set(theirs.map(keyOf));
    return ours.filter((one) => !keys.has(keyOf(one)));
  };
  const [gone, fresh] = [onlyIn(before, after), onlyIn(after, before)];
  const names = namesOf(fresh, after);
  // A class that only gains a member is no reason to suspect all of its users.
  return [...names, ...namesOf(gone, before).filter((name) => !fresh.some((one) => one.name === name))];
}

export function usesAny(fragment: Fragment, { names, files }: Reach): boolean {
  if (fragment.names.some((name) => names.has(name) || files.includes(name))) return true;
  const file = new RegExp(`(?<![\\w-])(${files.map(escapeRegExp).join("|")})(?![\\w-])`);
  return files.length > 0 && fragment.literals.some(({ value }) => typeof value === "string" && file.test(value));
}
