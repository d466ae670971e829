import { existsSync } from "node:fs";
import { join } from "node:path";
import { kindOf } from "../core/file-kind.js";
import { joinPath } from "../core/paths.js";
import { SetupError } from "../core/ports/workspace.js";
import { emptyFolder } from "../system/files.js";
import { openCheckout } from "../system/git/checkout.js";
import type { Git } from "../system/git/git.js";
import { alternates, type ObjectStore, withOwnIndex } from "../system/git/object-store.js";

/** Whether a check could miss what is at this path. Documentation and examples are often left unfetched. */
export function mayBeNeeded(path: string): boolean {
  return kindOf(joinPath(path, "index.js")) !== "support";
}

/**
 * Fills the submodules of a checked-out commit, and theirs, from the user's copies. They get their files at the
 * recorded commit, and no git directory.
 */
export async function fillSubmodules(objectStore: ObjectStore, git: Git, hostRoot: string, within = ""): Promise<void> {
  if (!existsSync(join(hostRoot, within, ".gitmodules"))) return;
  const links = (await git.list("ls-files", "-z", "--stage")).filter((row) => row.startsWith("160000 "));
  for (const row of links) {
    const commit = row.split(" ")[1] ?? "";
    const path = joinPath(within, row.slice(row.indexOf("\t") + 1));
    const folder = emptyFolder(join(hostRoot, path));
    const theirs = join(objectStore.checkout.root, path);
    const objects = existsSync(join(theirs, ".git")) ? (await openCheckout(theirs)).repository?.objectFolders : [];
    const inner = objectStore.git.with({
      cwd: folder,
      env: { GIT_WORK_TREE: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates(objects ?? []) },
    });
    if ((await inner.maybe("cat-file", "-e", commit)) !== null) {
      await withOwnIndex(objectStore, inner, async (own) => {
        await own.text("read-tree", "--reset", "-u", commit);
        await fillSubmodules(objectStore, own, hostRoot, path);
      });
    } else if (mayBeNeeded(path)) {
      const remedy = objects?.length ? `git -C ${path} fetch` : "git submodule update --init --recursive";
      throw new SetupError(
        `the checkout lacks commit ${commit.slice(0, 10)} of the submodule ${path}; run \`${remedy}\``,
        "",
      );
    }
  }
}
