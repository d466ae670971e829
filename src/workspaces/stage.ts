import { cpSync, existsSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Repository } from "../core/ports/repository.js";
import { contains, emptyFolder, isFolder, readIfPresent, realPath, remove } from "../system/files.js";
import { DURABLY, type Git, GitError } from "../system/git/git.js";
import { layOutGitDir, type ObjectStore } from "../system/git/object-store.js";
import type { Mount } from "../system/process/sandbox.js";
import type { Dependency } from "./dependencies.js";
import { fillLargeFiles } from "./large-files.js";
import { mirror } from "./mirror.js";
import { fillSubmodules } from "./submodules.js";

/** Files that are ready to be worked on. */
export interface Stage {
  /** Where they are. */
  hostRoot: string;
  /** Where commands see them: in a sandbox, at the checkout's own path, so that links to it reach these files. */
  root: string;
  mounts: Mount[];
  snapshot(): Promise<string>;
}

export interface PooledStage extends Stage {
  /** Undoes whatever would show in a snapshot. Ignored files stay. */
  revert(): Promise<void>;
}

export interface Staging {
  objectStore: ObjectStore;
  repository: Repository;
  isolated: boolean;
  /** Folders of dependencies are mounted, and not copied. */
  overlaid: boolean;
  dependencies: readonly Dependency[];
}

/** Turns a slot into a clean checkout of a commit, whatever its last user left there. */
export async function stage(slot: string, commit: string, staging: Staging): Promise<PooledStage> {
  const { objectStore, isolated, overlaid, dependencies } = staging;
  const hostRoot = join(slot, "tree", basename(objectStore.checkout.root));
  const root = isolated ? objectStore.checkout.root : hostRoot;
  const index = join(slot, "index");
  // The checkout's own .git is for commands to use. We never do: they can write config and hooks there.
  const git = objectStore.git.with({ cwd: hostRoot, env: { GIT_WORK_TREE: hostRoot, GIT_INDEX_FILE: index } });

  try {
    await checkOut(
      git,
      hostRoot,
      commit,
      dependencies.filter((found) => found.isFolder && !overlaid).map(({ path }) => path),
    );
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    // A killed run can leave a lock, and a test a folder that git cannot clear.
    for (const leftover of [hostRoot, index, `${index}.lock`]) remove(leftover);
    await checkOut(git, hostRoot, commit, []);
  }

  await fillSubmodules(objectStore, git, hostRoot);
  const hasAttributes = (await staging.repository.files(commit)).some((path) => path.endsWith(".gitattributes"));
  const fill = async (): Promise<() => string[]> =>
    hasAttributes ? fillLargeFiles(objectStore.checkout, git, hostRoot) : () => [];
  let untouchedLargeFiles = await fill();

  const placed = dependencies.filter((dependency) => hasPlace(hostRoot, dependency));
  const overlays = placed.flatMap((dependency): Mount[] => {
    const { path, source } = dependency;
    const from = realPath(join(source, path));
    if (!dependency.isFolder) cpSync(from, join(hostRoot, path));
    else if (overlaid) emptyFolder(join(hostRoot, path));
    else mirror(from, join(hostRoot, path), { ...dependency, seenAt: root });
    return dependency.isFolder && overlaid ? [{ kind: "overlay", from, at: join(root, path) }] : [];
  });

  const objects = giveGitDir(hostRoot, commit, index, objectStore, isolated);
  const excludes = join(slot, "excludes");
  const theirs =
    objectStore.checkout.repository && readIfPresent(join(objectStore.checkout.repository.commonDir, "info/exclude"));
  writeFileSync(excludes, [theirs ?? "", ...placed.map(({ path }) => ignorePattern(path))].join("\n"));
  const ignoring = ["-c", `core.excludesFile=${excludes}`];

  return {
    hostRoot,
    root,
    mounts: [{ kind: "write", from: hostRoot, at: root }, ...overlays, ...objects],
    async snapshot() {
      // Git exits 1 after passing over what it cannot add, such as a repository with no commit.
      await git.text(...DURABLY, ...ignoring, "add", "--all", "--ignore-errors").catch((error: unknown) => {
        if (!(error instanceof GitError && error.exitCode === 1)) throw error;
      });
      const pointers = untouchedLargeFiles();
      if (pointers.length > 0)
        await git
          .with({ stdin: pointers.join("\0") })
          .text("reset", "-q", commit, "--pathspec-from-file=-", "--pathspec-file-nul");
      return git.text(...DURABLY, "write-tree");
    },
    async revert() {
      await git.text("read-tree", "--reset", "-u", commit);
      await git.text(...ignoring, "clean", "-ffdq");
      untouchedLargeFiles = await fill();
    },
  };
}

/** Installed packages win over anything that a candidate commits in their place. A generated file does not. */
function hasPlace(hostRoot: string, dependency: Dependency): boolean {
  const place = join(hostRoot, dependency.path);
  if (!isFolder(dirname(place)) || !contains(hostRoot, realPath(dirname(place)))) return false;
  return dependency.isFolder || !lstatSync(place, { throwIfNoEntry: false });
}

async function checkOut(git: Git, hostRoot: string, commit: string, kept: readonly string[]): Promise<void> {
  if (!lstatSync(hostRoot, { throwIfNoEntry: false })?.isDirectory()) emptyFolder(hostRoot);
  remove(join(hostRoot, ".git"));
  // Without --reset, git exits 0 and keeps the last user's edits.
  await git.text("read-tree", "--reset", "-u", commit);
  await git.text("clean", "-ffdxq", ...kept.map((path) => `--exclude=${ignorePattern(path)}`));
}

function ignorePattern(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;
}

/** A git directory of the workspace's own: it borrows objects, and has no remote, branch, stash or hook. */
function giveGitDir(
  hostRoot: string,
  commit: string,
  index: string,
  objectStore: ObjectStore,
  isolated: boolean,
): Mount[] {
  const gitDir = join(hostRoot, ".git");
  const { repository } = objectStore.checkout;
  mkdirSync(gitDir);
  layOutGitDir(gitDir, commit, repository?.objectFormat);
  cpSync(index, join(gitDir, "index"), { preserveTimestamps: true });
  if (existsSync(join(objectStore.gitDir, "shallow")))
    cpSync(join(objectStore.gitDir, "shallow"), join(gitDir, "shallow"));

  const borrowed = [join(objectStore.gitDir, "objects"), ...(repository?.objectFolders ?? [])].map((from, number) => ({
    kind: "read" as const,
    from,
    at: isolated ? `/run/cbc/objects-${number}` : from,
  }));
  writeFileSync(join(gitDir, "objects/info/alternates"), borrowed.map(({ at }) => `${at}\n`).join(""));
  return borrowed;
}
