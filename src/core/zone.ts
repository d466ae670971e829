import type { FileChange } from "./change.js";
import { kindOf } from "./file-kind.js";

export type Zone = "GREEN" | "YELLOW" | "RED";

export interface Rating {
  zone: Zone;
  rule: string;
}

/** How freely a changed file may be edited, with the rule that says so. Missing data is YELLOW. */
export function zoneOf({ path, old_path }: FileChange): Rating {
  const kind = kindOf(path);
  if (kind === "docs" && kindOf(old_path ?? path) === "docs") return { zone: "GREEN", rule: "documentation" };
  if (kind === "test" && old_path === null) return { zone: "GREEN", rule: "an added test" };
  return { zone: "YELLOW", rule: "not rated" };
}
