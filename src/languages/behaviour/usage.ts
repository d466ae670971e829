import { escapeRegExp } from "../../core/text.js";
import { SyntaxNode } from "../syntax/node.js";

/** Patterns in which `@` is a parameter, and the type that each suggests. The first that matches counts. */
export type Habits = readonly (readonly [pattern: RegExp, type: string])[];

/** The type of a parameter that has none, going by how the function's body uses it. */
export function typeByUsage(name: string, body: SyntaxNode | undefined, habits: Habits): string | null {
  const marked = (body?.text ?? "")
    .replaceAll("@", "")
    .replace(new RegExp(`(?<![\\w$.])${escapeRegExp(name)}(?![\\w$])`, "g"), "@");
  return habits.find(([pattern]) => pattern.test(marked))?.[1] ?? null;
}
