import { cpSync, existsSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Snapshot } from "../core/ports/workspace.js";
import { contains, emptyFolder, isFolder, readIfPresent, realPath, remove } from "../system/files.js";
import { GitError } from "../system/git/git.js";
import { layOutGitDir, type ObjectStore } from "../system/git/object-store.js";
import type { Mount } from "../system/process/sandbox/mounts.js";
import { snapshotWorkspace } from "./agent-snapshot.js";
import { checkOut, ignorePattern, refuseCaseCollisions } from "./check-out.js";
import { type Dependency, masked, type SecretListener } from "./dependencies.js";
import { decodeFiles } from "./filtered-files.js";
import type { GitRepository } from "./repository.js";
import { fillSubmodules } from "./submodules.js";
import { syncFolder } from "./sync-folder.js";

/** Files that are ready to be worked on. */
export interface Stage {
  /** Where they are. */
  hostRoot: string;
  /** Where commands see them: under bubblewrap, at the checkout's own path, so that links to it reach these files. */
  root: string;
  mounts: Mount[];
  snapshot(): Promise<Snapshot>;
}

export interface PooledStage extends Stage {
  /** Undoes whatever would show in a snapshot. Ignored files stay. */
  revert(): Promise<void>;
  /** Removes what may be confidential: decoded files and carried ones. */
  erase(): void;
}

export interface Staging {
  objectStore: ObjectStore;
  repository: GitRepository;
  /** Commands see the files at the checkout's own path. */
  remapped: boolean;
  /** Folders of dependencies are mounted, and not copied. */
  overlaid: boolean;
  dependencies: readonly Dependency[];
  /** An agent gets no file that holds credentials, and no secret that is encrypted at rest. */
  forAgent: boolean;
  /** Its git directory has this one commit, and borrows nothing: the change lies among our objects, or the user's. */
  isBlind?: boolean;
  onSecrets?: SecretListener;
}

/** Turns a slot into a clean checkout of a commit, whatever its last user left there. */
export async function stage(slot: string, commit: string, staging: Staging): Promise<PooledStage> {
  const { objectStore, repository, remapped, forAgent, dependencies } = staging;
  const links = await repository.submodules(commit);
  const isMounted = ({ isFolder, credentialFiles, isMasked }: Dependency): boolean =>
    isFolder && staging.overlaid && !((forAgent || isMasked) && credentialFiles.length > 0);
  const hostRoot = join(slot, "tree", basename(objectStore.checkout.root));
  const root = remapped ? objectStore.checkout.root : hostRoot;
  const index = join(slot, "index");
  // The checkout's own .git is for commands to use. We never do: they can write config and hooks there.
  const git = objectStore.git.with({ cwd: hostRoot, env: { GIT_WORK_TREE: hostRoot, GIT_INDEX_FILE: index } });

  // `git init` finds it out in the same way.
  const ignoresCase = existsSync(join(objectStore.gitDir, "CONFIG"));
  if (ignoresCase) refuseCaseCollisions(await repository.files(commit));
  const kept = {
    folders: dependencies.filter((found) => found.isFolder && !isMounted(found)).map(({ path }) => path),
    compiled: forAgent ? [] : (await repository.files(commit)).filter((path) => path.endsWith(".py")),
  };
  try {
    await checkOut(git, hostRoot, commit, kept, ignoresCase);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    // A killed run can leave a lock, and a test a folder that git cannot clear.
    for (const leftover of [hostRoot, index, `${index}.lock`]) remove(leftover);
    await checkOut(git, hostRoot, commit, kept, ignoresCase);
  }

  const submodules = await fillSubmodules(objectStore, hostRoot, links);
  let filtered = await decodeFiles(staging, commit, hostRoot);

  const placed = dependencies.filter((dependency) => hasPlace(hostRoot, dependency));
  const overlays = placed.flatMap((dependency): Mount[] => {
    const { path, source, credentialFiles } = dependency;
    const from = realPath(join(source, path));
    if (!dependency.isFolder) cpSync(from, join(hostRoot, path));
    else if (isMounted(dependency)) emptyFolder(join(hostRoot, path));
    else syncFolder(from, join(hostRoot, path), { ...dependency, seenAt: root, keepsBytecode: !forAgent });
    if (forAgent || dependency.isMasked) removeBelow(hostRoot, credentialFiles);
    for (const file of dependency.isMasked && !forAgent ? credentialFiles : [])
      writeFileSync(join(hostRoot, file), masked(file, join(source, file)));
    return isMounted(dependency) ? [{ kind: "overlay", from, at: join(root, path) }] : [];
  });

  const gitDir = giveGitDir(hostRoot, commit, index, objectStore, ignoresCase);
  const objects = staging.isBlind
    ? await copyCommit(gitDir, commit, objectStore)
    : lendObjects(gitDir, objectStore, remapped);
  const excludes = join(slot, "excludes");
  const theirs =
    objectStore.checkout.repository && readIfPresent(join(objectStore.checkout.repository.commonDir, "info/exclude"));
  writeFileSync(excludes, [theirs ?? "", ...placed.map(({ path }) => ignorePattern(path))].join("\n"));
  const ignoring = git.with({ config: [`core.excludesFile=${excludes}`] });

  return {
    hostRoot,
    root,
    mounts: [{ kind: "write", from: hostRoot, at: root }, ...overlays, ...objects],
    snapshot: () =>
      snapshotWorkspace(objectStore, { git: ignoring, index, hostRoot, submodules, filtered, ignoresCase }),
    async revert() {
      await git.text("read-tree", "--reset", "-u", commit);
      await ignoring.text("clean", "-ffdq");
      if (ignoresCase) await git.text("read-tree", "--reset", "-u", commit);
      await fillSubmodules(objectStore, hostRoot, links);
      filtered = await decodeFiles(staging, commit, hostRoot);
    },
    erase: () => removeBelow(hostRoot, [...filtered.decoded, ...placed.flatMap((found) => found.credentialFiles)]),
  };
}

/** A link on the way could lead into the user's own files. */
function removeBelow(hostRoot: string, paths: readonly string[]): void {
  for (const file of paths.map((path) => join(hostRoot, path)))
    if (isFolder(dirname(file)) && contains(realPath(hostRoot), realPath(dirname(file)))) remove(file);
}

/** Installed packages win over anything that a candidate commits in their place. A generated file does not. */
function hasPlace(hostRoot: string, dependency: Dependency): boolean {
  const place = join(hostRoot, dependency.path);
  if (!isFolder(dirname(place)) || !contains(hostRoot, realPath(dirname(place)))) return false;
  return dependency.isFolder || !lstatSync(place, { throwIfNoEntry: false });
}

/** A git directory of the workspace's own: it has no remote, branch, stash or hook. */
function giveGitDir(
  hostRoot: string,
  commit: string,
  index: string,
  objectStore: ObjectStore,
  ignoresCase: boolean,
): string {
  const gitDir = join(hostRoot, ".git");
  const { repository } = objectStore.checkout;
  mkdirSync(gitDir);
  layOutGitDir(gitDir, commit, repository?.objectFormat, [`ignoreCase = ${ignoresCase}`]);
  cpSync(index, join(gitDir, "index"), { preserveTimestamps: true });
  if (existsSync(join(objectStore.gitDir, "shallow")))
    cpSync(join(objectStore.gitDir, "shallow"), join(gitDir, "shallow"));
  return gitDir;
}

async function copyCommit(gitDir: string, commit: string, { git }: ObjectStore): Promise<Mount[]> {
  const pack = join(gitDir, "objects/pack/pack");
  mkdirSync(dirname(pack));
  const stdin = `--shallow ${commit}\n${commit}\n`;
  await git.with({ stdin }).text("pack-objects", "--revs", "--quiet", "--window=0", "--compression=1", pack);
  writeFileSync(join(gitDir, "shallow"), `${commit}\n`);
  return [];
}

function lendObjects(gitDir: string, objectStore: ObjectStore, remapped: boolean): Mount[] {
  const { repository } = objectStore.checkout;
  const borrowed = [join(objectStore.gitDir, "objects"), ...(repository?.objectFolders ?? [])].map((from, number) => ({
    kind: "read" as const,
    from,
    at: remapped ? `/run/cbc/objects-${number}` : from,
  }));
  writeFileSync(join(gitDir, "objects/info/alternates"), borrowed.map(({ at }) => `${at}\n`).join(""));
  return borrowed;
}
