import { existsSync } from "node:fs";
import { join } from "node:path";
import { declaresDependencies, isLockfile, kindOf } from "../core/file-kind.js";
import { folderOf, joinPath, nameOf } from "../core/paths.js";
import type { Repository } from "../core/ports/repository.js";
import { SetupError, type Workspace } from "../core/ports/workspace.js";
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

/** What a tree's commands need and git does not hold. */
export interface Dependencies {
  dependencies: readonly Dependency[];
  /** Variables that name folders of downloaded packages. */
  downloads: Readonly<Record<string, string>>;
}

export interface Installer {
  objectStore: ObjectStore;
  repository: Repository;
  base: string;
  setup: string;
  carry: readonly string[];
  /** Holds a folder for each installation. */
  folder: string;
  signal: AbortSignal | undefined;
  /** Makes a folder into a workspace for a commit. */
  withWorkspace<T>(
    slot: string,
    commit: string,
    provisions: Dependencies,
    work: (workspace: Workspace) => Promise<T>,
  ): Promise<T>;
}

const SETUP_TIMEOUT_MS = 30 * 60 * 1000;
const INSTALLS_INTO: readonly [RegExp, (dependency: Dependency) => boolean][] = [
  [/^(package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/, ({ path }) => /(node_modules|\.yarn)$/.test(path)],
  [/^(uv|poetry|pdm|Pipfile)\.lock$/, ({ isVirtualEnv }) => isVirtualEnv],
];

/** The files that say which packages a commit needs, with their text. A manifest counts where nothing is locked. */
async function pinsOf(repository: Repository, commit: string): Promise<[path: string, text: string][]> {
  const declaring = (await repository.files(commit)).filter(
    (path) => declaresDependencies(path) && kindOf(joinPath(folderOf(path), "index.js")) !== "test",
  );
  const isLocked = declaring.some(isLockfile);
  const pins = declaring.filter((path) => !isLocked || isLockfile(path) || path.endsWith(".txt"));
  return Promise.all(pins.map(async (path) => [path, unixLines(await repository.read(commit, path))]));
}

const unixLines = (text: string | null): string => (text ?? "").replaceAll("\r\n", "\n");

/** Whether the user has installed what a commit needs. */
export async function checkoutHasDependencies(
  { objectStore, repository }: Installer,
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
  const pins = await pinsOf(repository, commit);
  return (
    folders.length > 0 &&
    pins.every(
      ([path, text]) => isInstalled(path) && unixLines(readIfPresent(join(objectStore.checkout.root, path))) === text,
    )
  );
}

/** Runs `setup`, once for each set of lockfiles. What it does not make still comes from the checkout. */
export async function install(installer: Installer, commit: string, own: readonly Dependency[]): Promise<Dependencies> {
  const { repository, base, setup, carry, signal } = installer;
  const keyOf = async (tree: string): Promise<string> =>
    sha256(JSON.stringify([setup, carry, process.versions.modules, await pinsOf(repository, tree)])).slice(0, 16);
  const key = await keyOf(commit);
  const slot = join(installer.folder, key);
  const record = join(slot, "provisions.json");
  // A candidate's install scripts have no say in what the base is given.
  const source = key === (await keyOf(base)) ? base : commit;

  const made = await withLock(slot, signal, async (): Promise<Dependencies> => {
    signal?.throwIfAborted();
    // It has the network, so it gets no credentials that nobody listed.
    const carried = own.filter(
      ({ isFolder, isFound, credentialFiles }) => !isFolder && !(isFound && credentialFiles.length > 0),
    );
    if (!existsSync(record)) writeAtomically(record, JSON.stringify(await runSetup(installer, slot, source, carried)));
    return JSON.parse(readIfPresent(record) ?? "") as Dependencies;
  });
  const isReplaced = (old: Dependency): boolean =>
    made.dependencies.some(({ path }) => (old.isFolder ? nameOf(path) === nameOf(old.path) : path === old.path));
  const installed = made.dependencies.map((found) => ({ ...found, credentialFiles: [] }));
  return { ...made, dependencies: [...installed, ...own.filter((old) => !isReplaced(old))] };
}

function runSetup(
  installer: Installer,
  slot: string,
  commit: string,
  carried: readonly Dependency[],
): Promise<Dependencies> {
  const { objectStore, repository, setup, carry, signal } = installer;
  // The user's own package caches are read-only in a sandbox.
  const downloads = { GOMODCACHE: emptyFolder(join(slot, "go")), CARGO_HOME: emptyFolder(join(slot, "cargo")) };
  return installer.withWorkspace(slot, commit, { dependencies: carried, downloads: {} }, async (workspace) => {
    const { code, ending, output } = await workspace.run({
      argv: ["/bin/sh", "-ec", setup],
      cwd: "",
      env: downloads,
      writes: Object.values(downloads),
      network: true,
      timeoutMs: SETUP_TIMEOUT_MS,
      signal,
    });
    if (code !== 0)
      throw new SetupError(
        `\`setup\` ${ending === "exited" ? `failed with status ${code}` : "did not finish"}`,
        output,
      );

    const { hostRoot: source, root: installedAt } = workspace;
    const git = objectStore.git.with({
      cwd: source,
      env: { GIT_WORK_TREE: source, GIT_INDEX_FILE: join(slot, "index") },
    });
    const found = dependenciesAmong(
      await ignoredFiles(git),
      { source, installedAt },
      await repository.files(commit),
      carry,
    );
    return {
      dependencies: found.filter(
        // A link that an install script left could lead to what the sandbox hides.
        ({ path }) => contains(source, realPath(join(source, path))) && !carried.some((file) => file.path === path),
      ),
      downloads: Object.fromEntries(Object.entries(downloads).filter(([, folder]) => namesInFolder(folder).length > 0)),
    };
  });
}
