import { closest } from "fastest-levenshtein";

/** The known name that a mistyped one most likely meant. */
export function nearest(typed: string, known: readonly string[]): string {
  const name = typed.slice(0, 100).toLowerCase().replaceAll("-", "_");
  return (
    known.find((key) => key === name) ??
    known.find((key) => name.length > 3 && key.startsWith(name)) ??
    closest(name, known)
  );
}
