import { existsSync } from "node:fs";
import { join } from "node:path";
import { kindOf } from "../core/file-kind.js";
import { joinPath } from "../core/paths.js";
import { SetupError } from "../core/ports/workspace.js";
import { emptyFolder, isFolder } from "../system/files.js";
import { openCheckout } from "../system/git/checkout.js";
import type { Git } from "../system/git/git.js";
import { alternates, type ObjectStore, withOwnIndex } from "../system/git/object-store.js";
import { readWorkingTree, SUBMODULE_MODE } from "../system/git/working-tree.js";

export interface FilledSubmodule {
  path: string;
  isEdited(): Promise<boolean>;
}

/** Whether a check could miss what is at this path. Documentation and examples are often left unfetched. */
export function mayBeNeeded(path: string): boolean {
  return kindOf(joinPath(path, "index.js")) !== "support";
}

/**
 * Fills these submodules of a checked-out commit, and theirs, from the user's copies. They get their files at the
 * recorded commit, and no git directory.
 */
export async function fillSubmodules(
  objectStore: ObjectStore,
  hostRoot: string,
  submodules: Iterable<readonly [path: string, commit: string]>,
  within = "",
): Promise<FilledSubmodule[]> {
  const filled: FilledSubmodule[] = [];
  for (const [name, commit] of submodules) {
    const path = joinPath(within, name);
    const folder = emptyFolder(join(hostRoot, path));
    const theirs = join(objectStore.checkout.root, path);
    const objects = existsSync(join(theirs, ".git")) ? (await openCheckout(theirs)).repository?.objectFolders : [];
    const git = objectStore.git.with({
      cwd: folder,
      env: { GIT_WORK_TREE: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates(objects ?? []) },
    });
    const isFetched = (await git.maybe("cat-file", "-e", commit)) !== null;
    if (isFetched) {
      const inner = await withOwnIndex(objectStore, git, async (own) => {
        await own.text("read-tree", "--reset", "-u", commit);
        return (await readWorkingTree(own, folder)).tracked.filter(({ mode }) => mode === SUBMODULE_MODE);
      });
      const links = inner.map((link) => [link.path, link.id] as const);
      filled.push(...(await fillSubmodules(objectStore, hostRoot, links, path)));
    } else if (mayBeNeeded(path) && existsSync(join(hostRoot, within, ".gitmodules"))) {
      const remedy = objects?.length ? `git -C ${path} fetch` : "git submodule update --init --recursive";
      throw new SetupError(
        `the checkout lacks commit ${commit.slice(0, 10)} of the submodule ${path}; run \`${remedy}\``,
        "",
      );
    }
    filled.push({ path, isEdited: () => differsFrom(objectStore, git, folder, isFetched ? commit : "--empty") });
  }
  return filled;
}

async function differsFrom(objectStore: ObjectStore, git: Git, folder: string, commit: string): Promise<boolean> {
  // To remove a submodule is a change like any other.
  if (!isFolder(folder)) return false;
  return withOwnIndex(objectStore, git, async (own) => {
    await own.text("read-tree", commit);
    const { untracked, repositories } = await readWorkingTree(own, folder);
    const isSame = (await own.maybe("update-index", "--ignore-submodules", "--refresh")) !== null;
    return !isSame || untracked.length + repositories.length > 0;
  });
}
