import type { FileChange } from "../../core/change.js";
import { readSource, type Source } from "../../languages/outline/outline.js";
import { languageOf } from "../../languages/registry.js";
import { fingerprintOf } from "../../languages/syntax/fingerprint.js";
import type { CheckContext } from "../check.js";

/** The files whose types changed, and whose runtime code did not. No test can exercise such a change. */
export async function changedInTypesAlone(
  { repository, contract, candidate }: CheckContext,
  changes: readonly FileChange[],
): Promise<string[]> {
  const sourceAt = async (commit: string, path: string | null): Promise<Source | null> => {
    const text = path === null ? null : await repository.read(commit, path);
    return path === null || text === null ? null : readSource(path, text);
  };
  const paths: string[] = [];
  for (const { path, old_path } of changes.filter((change) => languageOf(change.path)?.typedFiles?.test(change.path))) {
    const [before, after] = [await sourceAt(contract.base, old_path), await sourceAt(candidate.commit, path)];
    const runsTheSame = after && (after.runtimeShape === "" || after.runtimeShape === before?.runtimeShape);
    if (runsTheSame && fingerprintOf(after.root) !== (before ? fingerprintOf(before.root) : "")) paths.push(path);
  }
  return paths;
}
