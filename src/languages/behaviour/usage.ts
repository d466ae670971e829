import { escapeRegExp } from "../../core/text.js";
import type { SyntaxNode } from "../syntax/node.js";

/** Patterns in which `@` is a parameter, and the type that each suggests. The first that matches counts. */
export type UsagePatterns = readonly (readonly [pattern: RegExp, type: string])[];

/** The type of a parameter that has none, going by how the function's body uses it. */
export function typeByUsage(name: string, body: SyntaxNode | undefined, patterns: UsagePatterns): string | null {
  const marked = (body?.text ?? "")
    .replaceAll("@", "")
    .replace(new RegExp(`(?<![\\w$.])${escapeRegExp(name)}(?![\\w$])`, "g"), "@");
  return patterns.find(([pattern]) => pattern.test(marked))?.[1] ?? null;
}
