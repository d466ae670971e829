import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../core/collections.js";
import type { Contract } from "../core/contract.js";
import { isLockfile, isSource } from "../core/file-kind.js";
import { folderOf, joinPath, matcher, nameOf, stemOf } from "../core/paths.js";
import type { Repository } from "../core/ports/repository.js";
import { contentOnDisk, credentialsInFile } from "../system/credentials.js";
import { isFile, isFolder, realPath } from "../system/files.js";
import { type ObjectStore, workingGit } from "../system/git/object-store.js";
import { ignoredFiles, readWorkingTree } from "../system/git/working-tree.js";
import { isVirtualEnv } from "./python-environments.js";

/** A file or folder that git ignores and checks need all the same. */
export interface Dependency {
  path: string;
  /** The copy of the project that has it. */
  source: string;
  /** The path that its links and scripts believe the project to be at. */
  installedAt: string;
  isFolder: boolean;
  isVirtualEnv: boolean;
  /** It, or the files in it, that hold credentials. Installed packages are not searched. */
  credentialFiles: string[];
  /** Nobody listed it: a test was seen to need it. */
  isFound?: boolean;
  /** A workspace gets stand-ins for its credentials. */
  isMasked?: boolean;
}

/** Hears of the credentials that a check can read, so that output hides them. */
export type SecretListener = (secrets: readonly string[]) => void;

const INSTALLED = /^(node_modules|vendor|bower_components|\.yarn|\.[tn]ox|.*\.egg-info)$/;
/** Some of this folder is committed, and some is installed. */
const YARNS_OWN = /(^|\/)\.yarn\/(cache|unplugged|install-state\.gz)$/;
const GENERATED = /^_*generated_*$/;
const COMPILED_BESIDE_SOURCE = /\.(mo|so|pyd|node)$|^\.pnp\./;
const MAY_HOLD_SECRETS = /secret|credential|passw|local[._]?settings|(^|[._-])(env|local)[._]/i;
const BUILD_OUTPUT = /(^|\/)(dist|build|out|target|coverage|tmp)\//;

/** Those of the user's own checkout, and all that git ignores there. */
export async function checkoutDependencies({
  objectStore,
  repository,
  contract,
  onSecrets,
}: {
  objectStore: ObjectStore;
  repository: Repository;
  contract: Pick<Contract, "base" | "environment">;
  onSecrets?: SecretListener;
}): Promise<{ dependencies: Dependency[]; ignored: string[] }> {
  const { root } = objectStore.checkout;
  const git = workingGit(objectStore);
  const [ignored, { environments }, tracked] = await Promise.all([
    ignoredFiles(git),
    readWorkingTree(git, root),
    repository.files(contract.base),
  ]);
  const { carry } = contract.environment;
  // An untracked file that holds credentials is in no tree, so it can be carried as an ignored one is.
  const untracked = carry.filter((path) => isFile(join(root, path)) && !tracked.includes(path));
  const outside = unique([...ignored, ...environments, ...untracked]);
  const found = dependenciesAmong(outside, { source: root, installedAt: root }, tracked, carry);
  return {
    ignored,
    dependencies: found.map((own) => ({ ...own, credentialFiles: credentialFilesIn(own, onSecrets) })),
  };
}

export function credentialFilesIn(
  { source, path, isFolder, isVirtualEnv }: Dependency,
  onSecrets?: SecretListener,
): string[] {
  if (isVirtualEnv || INSTALLED.test(nameOf(path)) || YARNS_OWN.test(path)) return [];
  const below = isFolder ? readdirSync(join(source, path), { recursive: true, encoding: "utf8" }) : [""];
  const found: string[] = [];
  for (const file of below.map((name) => joinPath(path, name))) {
    const secrets = credentialsInFile(file, contentOnDisk(realPath(join(source, file))));
    if (secrets.length === 0) continue;
    onSecrets?.(secrets);
    found.push(file);
  }
  return found;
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
  const wanted = unique([...ignored, ...named])
    .filter((path) => existsSync(join(origin.source, path)))
    .map((path) => dependencyAt(path, origin))
    .filter(
      (found) =>
        isListed(found.path) ||
        YARNS_OWN.test(found.path) ||
        (found.isFolder
          ? [INSTALLED, GENERATED].some((name) => name.test(nameOf(found.path))) || found.isVirtualEnv
          : isGenerated(found.path)),
    );
  const folders = wanted.filter((found) => found.isFolder);
  return wanted.filter(({ path }) => !folders.some((folder) => path.startsWith(`${folder.path}/`)));
}

export function dependencyAt(path: string, origin: Pick<Dependency, "source" | "installedAt">): Dependency {
  const at = join(origin.source, path);
  return { ...origin, path, isFolder: isFolder(at), isVirtualEnv: isVirtualEnv(at), credentialFiles: [] };
}

/** A file with the same shape and other credentials. One whose credentials are not text in it becomes empty. */
export function masked(path: string, file: string): string {
  const content = contentOnDisk(realPath(file));
  const secrets = credentialsInFile(path, content).flatMap((secret) => secret.split(/\r?\n/));
  if (!secrets.every((secret) => content.includes(secret))) return "";
  const standIn = (secret: string): string => secret.replace(/\p{L}/gu, "a").replace(/\d/g, "0");
  return secrets
    .sort((a, b) => b.length - a.length)
    .reduce((text, secret) => text.replaceAll(secret, () => standIn(secret)), content.toString());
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
