import { cpSync, existsSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { contains, emptyFolder, isFolder, readIfPresent, realPath, remove } from "../system/files.js";
import { type Git, GitError } from "../system/git.js";
import type { Mount, Sandbox } from "../system/sandbox.js";
import { layOutGitDir, type Shadow } from "../system/shadow.js";
import type { Dependencies } from "./dependencies.js";
import { mirror } from "./mirror.js";

/** Files that are ready to be worked on. */
export interface Stage {
  /** Where they are. */
  hostRoot: string;
  /** Where commands see them: in a sandbox, at the checkout's own path, so that links to it reach these files. */
  root: string;
  mounts: Mount[];
  snapshot(): Promise<string>;
}

export interface Staging {
  shadow: Shadow;
  sandbox: Sandbox | null;
  dependencies: Dependencies;
}

/** Turns a slot into a clean checkout of a commit, whatever its last user left there. */
export async function stage(slot: string, commit: string, { shadow, sandbox, dependencies }: Staging): Promise<Stage> {
  const hostRoot = join(slot, "tree", basename(shadow.checkout.root));
  const root = sandbox ? shadow.checkout.root : hostRoot;
  const index = join(slot, "index");
  // The checkout's own .git is for commands to use. We never do: they can write config and hooks there.
  const git = shadow.git.with({ cwd: hostRoot, env: { GIT_WORK_TREE: hostRoot, GIT_INDEX_FILE: index } });
  const overlaid = sandbox?.hasOverlays === true;

  try {
    await checkOut(git, hostRoot, commit, overlaid ? [] : dependencies.folders);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    // A killed run can leave a lock, and a test a folder that git cannot clear.
    for (const leftover of [hostRoot, index, `${index}.lock`]) remove(leftover);
    await checkOut(git, hostRoot, commit, []);
  }

  const hasPlace = (path: string): boolean =>
    isFolder(dirname(join(hostRoot, path))) && contains(hostRoot, realPath(dirname(join(hostRoot, path))));
  const files = dependencies.files.filter(
    (path) => hasPlace(path) && !lstatSync(join(hostRoot, path), { throwIfNoEntry: false }),
  );
  for (const path of files) cpSync(join(dependencies.source, path), join(hostRoot, path), { dereference: true });

  const folders = dependencies.folders.filter(hasPlace);
  const overlays = folders.flatMap((path): Mount[] => {
    const from = realPath(join(dependencies.source, path));
    // Installed packages win over anything that a candidate commits in their place.
    if (overlaid) emptyFolder(join(hostRoot, path));
    else mirror(from, join(hostRoot, path), { ...dependencies, seenAt: root });
    return overlaid ? [{ kind: "overlay", from, at: join(root, path) }] : [];
  });

  const objects = giveGitDir(hostRoot, commit, index, shadow, sandbox !== null);
  const excludes = join(slot, "excludes");
  const theirs =
    shadow.checkout.repository && readIfPresent(join(shadow.checkout.repository.commonDir, "info/exclude"));
  writeFileSync(excludes, [theirs ?? "", ...[...files, ...folders].map(ignorePattern)].join("\n"));

  return {
    hostRoot,
    root,
    mounts: [{ kind: "write", from: hostRoot, at: root }, ...overlays, ...objects],
    async snapshot() {
      // Git exits 1 after passing over what it cannot add, such as a repository with no commit.
      await git
        .text("-c", `core.excludesFile=${excludes}`, "add", "--all", "--ignore-errors")
        .catch((error: unknown) => {
          if (!(error instanceof GitError && error.exitCode === 1)) throw error;
        });
      return git.text("write-tree");
    },
  };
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
function giveGitDir(hostRoot: string, commit: string, index: string, shadow: Shadow, isolated: boolean): Mount[] {
  const gitDir = join(hostRoot, ".git");
  const { repository } = shadow.checkout;
  mkdirSync(gitDir);
  layOutGitDir(gitDir, commit, repository?.objectFormat);
  cpSync(index, join(gitDir, "index"), { preserveTimestamps: true });
  if (existsSync(join(shadow.gitDir, "shallow"))) cpSync(join(shadow.gitDir, "shallow"), join(gitDir, "shallow"));

  const borrowed = [join(shadow.gitDir, "objects"), ...(repository?.objectFolders ?? [])].map((from, number) => ({
    kind: "read" as const,
    from,
    at: isolated ? `/run/cbc/objects-${number}` : from,
  }));
  writeFileSync(join(gitDir, "objects/info/alternates"), borrowed.map(({ at }) => `${at}\n`).join(""));
  return borrowed;
}
