import { type FileChange, touchedPaths } from "../../../core/change.js";
import type { Check, Contract } from "../../../core/contract.js";
import { isWithin, matcher, relativeTo } from "../../../core/paths.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";

export function outOfScope({ allowed_files, folder }: Contract, changes: readonly FileChange[]): Finding[] {
  const isAllowed =
    allowed_files.length > 0 ? matcher(allowed_files) : (path: string): boolean => isWithin(folder, path);
  return touchedPaths(changes)
    .filter((path) => !isAllowed(path))
    .map((path) =>
      finding("out-of-scope", `${relativeTo(folder, path)} is outside the files that this task may change.`, {
        path,
        hint: "Put it back as it was.",
      }),
    );
}

export function emptyChange({ advisory }: Contract): Finding {
  return finding("empty-change", "Nothing changed, so there is nothing to verify.", {
    hint: advisory ? "Make the change; or, if it is committed already, name an earlier commit with --base." : undefined,
  });
}

/** Whether a change can affect a check. A check that is required by name always runs. */
export function isAffected(check: Check, { required_checks }: Contract, paths: readonly string[]): boolean {
  return check.paths.length === 0 || required_checks.includes(check.name) || paths.some(matcher(check.paths));
}
