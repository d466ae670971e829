// In a workspace of JavaScript packages, which of them a change can affect.
import type { Check } from "../../core/contract.js";
import { kindOf } from "../../core/file-kind.js";
import { isWithin } from "../../core/paths.js";
import { projectAt } from "../../runners/detect.js";
import { workspaceMembers } from "../../runners/workspace-members.js";
import type { TestsContext } from "./context.js";

/**
 * The detected checks of packages that the change does not touch, and that name no touched one, directly or through
 * others. A package is named by its name, an alias or a path, so that an import counts even if no manifest declares it.
 */
export async function unaffectedChecks({ repository, candidate, contract, split }: TestsContext): Promise<Check[]> {
  const skippable = contract.checks.filter(
    ({ origin, cwd, name }) => origin === "detected" && cwd !== "" && !contract.required_checks.includes(name),
  );
  if (contract.checks.length < 2 || skippable.length === 0) return [];
  const members = await workspaceMembers(await projectAt(repository, contract.base));
  const ownerOf = (path: string): (typeof members)[number] | undefined =>
    members.findLast(({ folder }) => isWithin(folder, path));
  const paths = split.affected.filter((path) => kindOf(path) !== "docs" || split.nonTestPaths.includes(path));
  // What belongs to no package, such as the lockfile, may affect any.
  if (paths.some((path) => !ownerOf(path))) return [];

  const affected = new Set(paths.flatMap((path) => ownerOf(path) ?? []));
  // The loop also visits what it adds.
  for (const { folder, names } of affected) {
    const routes = folder.split("/").map((_, at, parts) => `../${parts.slice(at).join("/")}`);
    const words = [folder, ...routes, ...names.flatMap((name) => [`"${name}`, `'${name}`])];
    for (const path of await repository.filesMentioning(candidate.commit, words)) {
      const owner = kindOf(path) === "docs" ? undefined : ownerOf(path);
      if (owner) affected.add(owner);
    }
  }
  const unaffected = skippable.filter(({ cwd }) => members.some((one) => one.folder === cwd && !affected.has(one)));
  // Where that leaves none, the probes must still show that no test runs the change.
  return unaffected.length < contract.checks.length ? unaffected : [];
}
