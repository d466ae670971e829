import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { unique } from "../core/collections.js";
import { declaresDependencies, isLockfile, kindOf } from "../core/file-kind.js";
import { folderOf, joinPath, nameOf } from "../core/paths.js";
import type { Repository } from "../core/ports/repository.js";
import { SetupError, type Workspace } from "../core/ports/workspace.js";
import { unixLines } from "../core/text.js";
import {
  contains,
  emptyFolder,
  namesInFolder,
  readIfPresent,
  realPath,
  sha256,
  writeAtomically,
} from "../system/files.js";
import type { ObjectStore } from "../system/git/object-store.js";
import { ignoredFiles } from "../system/git/working-tree.js";
import { withLock } from "../system/locks.js";
import { type Dependency, dependenciesAmong } from "./dependencies.js";
import type { GitRepository } from "./repository.js";

/** What a tree's commands need and git does not hold. */
export interface Dependencies {
  dependencies: readonly Dependency[];
  /** Variables that name folders of downloaded packages. */
  downloads: Readonly<Record<string, string>>;
  /** Python environments outside the tree that take the place of the checkout's, by the folder that each serves. */
  virtualEnvs?: Readonly<Record<string, string>>;
  /** An install script failed, so some package may not work. */
  scriptFailure?: { message: string; log: string };
}

export interface Installer {
  objectStore: ObjectStore;
  repository: GitRepository;
  base: string;
  carry: readonly string[];
  /** Holds a folder for each installation. */
  folder: string;
  signal: AbortSignal | undefined;
  /** Makes a folder into a workspace for a commit. */
  withWorkspace<T>(
    slot: string,
    commit: string,
    needs: Dependencies,
    work: (workspace: Workspace) => Promise<T>,
  ): Promise<T>;
}

export const SETUP_TIMEOUT_MS = 30 * 60 * 1000;
const INSTALLS_INTO: readonly [RegExp, (dependency: Dependency) => boolean][] = [
  [/^(package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/, ({ path }) => /(node_modules|\.yarn)$/.test(path)],
  [/^(uv|poetry|pdm|Pipfile)\.lock$/, ({ isVirtualEnv }) => isVirtualEnv],
];

/** The files that say which packages a commit needs. A manifest counts where nothing is locked. */
async function pinFilesOf(repository: Repository, commit: string): Promise<string[]> {
  const declaring = (await repository.files(commit)).filter(
    (path) => declaresDependencies(path) && kindOf(joinPath(folderOf(path), "index.js")) !== "test",
  );
  const isLocked = declaring.some(isLockfile);
  return declaring.filter((path) => !isLocked || isLockfile(path) || path.endsWith(".txt"));
}

async function pinsOf(repository: Repository, commit: string): Promise<[path: string, text: string][]> {
  const paths = await pinFilesOf(repository, commit);
  return Promise.all(paths.map(async (path) => [path, unixLines(await repository.read(commit, path))]));
}

/** Whether the user has installed what a commit needs. A lockfile that they have just edited does not show that. */
export async function checkoutHasDependencies(
  { repository, base }: Installer,
  commit: string,
  own: readonly Dependency[],
): Promise<boolean> {
  const folders = own.filter(({ isFolder, isFound }) => isFolder && !isFound);
  const isInstalled = (lockfile: string): boolean =>
    INSTALLS_INTO.every(
      ([name, holdsPackages]) =>
        !name.test(nameOf(lockfile)) ||
        folders.some((found) => folderOf(found.path) === folderOf(lockfile) && holdsPackages(found)),
    );
  const paths = await pinFilesOf(repository, commit);
  if (folders.length === 0 || !paths.every(isInstalled)) return false;
  if (commit !== base && !isDeepStrictEqual(paths, await pinFilesOf(repository, base))) return false;
  for (const side of unique([base, commit]))
    for (const path of paths) if (!(await repository.isInCheckout(side, path))) return false;
  return true;
}

/** Runs `setup`, once for each set of lockfiles. What it does not make still comes from the checkout. */
export async function runSetup(
  installer: Installer,
  setup: string,
  commit: string,
  own: readonly Dependency[],
): Promise<Dependencies> {
  const { repository, base, signal } = installer;
  const pins = await pinsOf(repository, commit);
  // A candidate's install scripts have no say in what the base is given.
  const source = isDeepStrictEqual(pins, await pinsOf(repository, base)) ? base : commit;
  // It has the network, so it gets no credentials that nobody listed.
  const carried = own.filter(
    ({ isFolder, isFound, credentialFiles }) => !isFolder && !(isFound && credentialFiles.length > 0),
  );
  const made = await installOnce(installer, [setup, pins], source, carried, async (workspace, kept) => {
    // The user's own package caches are read-only in a sandbox.
    const downloads = { GOMODCACHE: emptyFolder(join(kept, "go")), CARGO_HOME: emptyFolder(join(kept, "cargo")) };
    const { code, ending, output } = await workspace.run({
      argv: ["/bin/sh", "-ec", setup],
      cwd: "",
      env: downloads,
      writes: Object.values(downloads),
      network: true,
      timeoutMs: SETUP_TIMEOUT_MS,
      signal,
    });
    if (code === 0) return { downloads };
    throw new SetupError(`\`setup\` ${ending === "exited" ? `failed with status ${code}` : "did not finish"}`, output);
  });
  const isReplaced = (old: Dependency): boolean =>
    made.dependencies.some(({ path }) => (old.isFolder ? nameOf(path) === nameOf(old.path) : path === old.path));
  return { ...made, dependencies: [...made.dependencies, ...own.filter((old) => !isReplaced(old))] };
}

/**
 * Has `steps` install in a workspace of the commit that has `given`, unless that was done under this key before. Gives
 * what they made there, and in the folder `kept`. A failure is not kept. Steps that check out another commit give it as
 * `finalCommit`.
 */
export function installOnce(
  installer: Installer,
  key: unknown,
  commit: string,
  given: readonly Dependency[],
  steps: (workspace: Workspace, kept: string) => Promise<Omit<Dependencies, "dependencies"> & { finalCommit?: string }>,
): Promise<Dependencies> {
  const { objectStore, repository, carry, folder, signal } = installer;
  const slot = join(folder, sha256(JSON.stringify([key, carry, process.versions.modules])).slice(0, 16));
  const record = join(slot, "dependencies.json");

  async function install(workspace: Workspace): Promise<Dependencies> {
    const { downloads, finalCommit = commit, ...rest } = await steps(workspace, emptyFolder(join(slot, "kept")));
    const { hostRoot: source, root: installedAt } = workspace;
    const git = objectStore.git.with({
      cwd: source,
      env: { GIT_WORK_TREE: source, GIT_INDEX_FILE: join(slot, "index") },
    });
    const tracked = await repository.files(finalCommit);
    const found = dependenciesAmong(await ignoredFiles(git), { source, installedAt }, tracked, carry);
    return {
      dependencies: found.filter(
        // A link that an install script left could lead to what the sandbox hides.
        ({ path }) => contains(source, realPath(join(source, path))) && !given.some((file) => file.path === path),
      ),
      downloads: Object.fromEntries(Object.entries(downloads).filter(([, place]) => namesInFolder(place).length > 0)),
      ...rest,
    };
  }

  return withLock(slot, signal, async () => {
    signal?.throwIfAborted();
    if (!existsSync(record)) {
      const made = await installer.withWorkspace(slot, commit, { dependencies: given, downloads: {} }, install);
      writeAtomically(record, JSON.stringify(made));
    }
    return JSON.parse(readIfPresent(record) ?? "") as Dependencies;
  });
}
