import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Contract } from "../core/contract.js";
import { isLockfile, isSource } from "../core/file-kind.js";
import { folderOf, joinPath, matcher, nameOf, stemOf } from "../core/paths.js";
import type { Repository } from "../core/ports/repository.js";
import { isFolder, namesInFolder } from "../system/files.js";
import type { Git } from "../system/git/git.js";
import { NEVER_TRACKED, type ObjectStore, workingGit } from "../system/git/object-store.js";
import { isVirtualEnv, sitePackages } from "./python-environments.js";

/** A file or folder that git ignores and checks need all the same. */
export interface Dependency {
  path: string;
  /** The copy of the project that has it. */
  source: string;
  /** The path that its links and scripts believe the project to be at. */
  installedAt: string;
  isFolder: boolean;
  isVirtualEnv: boolean;
}

const INSTALLED = /^(node_modules|vendor|bower_components|\.yarn|.*\.egg-info|_*generated_*)$/;
const COMPILED_BESIDE_SOURCE = /\.(mo|so|pyd|node)$|^\.pnp\./;
const MAY_HOLD_SECRETS = /secret|credential|passw|local[._]?settings|(^|[._-])(env|local)[._]/i;
const BUILD_OUTPUT = /(^|\/)(dist|build|out|target|coverage|tmp)\//;

export async function ignoredFiles(git: Git): Promise<string[]> {
  const excludes = NEVER_TRACKED.map((name) => `--exclude=${name}`);
  const ignored = await git.list(
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--directory",
    "--exclude-standard",
    ...excludes,
  );
  return ignored.map((entry) => entry.replace(/\/$/, ""));
}

/** Those of the user's own checkout. */
export async function checkoutDependencies({
  objectStore,
  repository,
  contract,
}: {
  objectStore: ObjectStore;
  repository: Repository;
  contract: Pick<Contract, "base" | "environment">;
}): Promise<Dependency[]> {
  const { root } = objectStore.checkout;
  const [ignored, tracked] = await Promise.all([
    ignoredFiles(workingGit(objectStore)),
    repository.files(contract.base),
  ]);
  return dependenciesAmong(ignored, { source: root, installedAt: root }, tracked, contract.environment.carry);
}

/** Finds installed packages and generated sources among a project's ignored files, and whatever `carry` lists. */
export function dependenciesAmong(
  ignored: readonly string[],
  origin: Pick<Dependency, "source" | "installedAt">,
  tracked: readonly string[],
  carry: readonly string[],
): Dependency[] {
  const isListed = matcher(carry);
  const isGenerated = generatedAmong(tracked);
  const named = carry.filter((path) => ignored.some((entry) => path.startsWith(`${entry}/`)));
  const wanted = [...ignored, ...named]
    .filter((path) => existsSync(join(origin.source, path)))
    .map((path): Dependency => {
      const at = join(origin.source, path);
      return { ...origin, path, isFolder: isFolder(at), isVirtualEnv: isVirtualEnv(at) };
    })
    .filter(
      (found) =>
        isListed(found.path) ||
        (found.isFolder ? INSTALLED.test(nameOf(found.path)) || found.isVirtualEnv : isGenerated(found.path)),
    );
  const folders = wanted.filter((found) => found.isFolder);
  return wanted.filter(({ path }) => !folders.some((folder) => path.startsWith(`${folder.path}/`)));
}

/** A generated source lies among tracked files. One that has a tracked twin, as a.js has in a.ts, is stale build output. */
function generatedAmong(tracked: readonly string[]): (path: string) => boolean {
  const moduleOf = (path: string): string => joinPath(folderOf(path), stemOf(path));
  const folders = new Set(tracked.map(folderOf));
  const modules = new Set(tracked.filter(isSource).map(moduleOf));
  return (path) => {
    if (!folders.has(folderOf(path)) || MAY_HOLD_SECRETS.test(nameOf(path)) || BUILD_OUTPUT.test(path)) return false;
    return (
      isLockfile(path) ||
      COMPILED_BESIDE_SOURCE.test(nameOf(path)) ||
      (isSource(path) && !(/\.([cm]?js|d\.ts)$/.test(path) && modules.has(moduleOf(path))))
    );
  };
}

/** Times that change when a package is added to these folders, removed or replaced. */
export function installTimes(folders: readonly string[]): number[] {
  const scopes = (folder: string): string[] =>
    namesInFolder(folder)
      .filter((name) => name.startsWith("@"))
      .map((name) => join(folder, name));
  return folders
    .flatMap((folder) => [folder, join(folder, ".package-lock.json"), ...scopes(folder), ...sitePackages(folder)])
    .map((path) => (existsSync(path) ? statSync(path).mtimeMs : 0));
}
