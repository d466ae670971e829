import { escapeRegExp } from "../../core/text.js";

/** Patterns in which `@` is a parameter, and the type that each suggests. The first that matches counts. */
export type Habits = readonly (readonly [pattern: RegExp, type: string])[];

/** The type of a parameter that has none, going by how the function's body uses it. */
export function typeByUsage(name: string, body: string, habits: Habits): string | null {
  const marked = body.replaceAll("@", "").replace(new RegExp(`(?<![\\w$.])${escapeRegExp(name)}(?![\\w$])`, "g"), "@");
  return habits.find(([pattern]) => pattern.test(marked))?.[1] ?? null;
}
