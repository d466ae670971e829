// A commit holds only pointers to git-lfs content, so the content is handed over beside it.
import { UsageError } from "../core/errors.js";
import { filterNamesIn } from "../system/git/filters.js";
import { copyLfsObject, findLfsContent, LFS, oidIn } from "../system/git/lfs.js";
import type { ObjectStore } from "../system/git/object-store.js";

/** Copies the objects that the commits after `base` point to into a git-lfs folder, and gives their ids. */
export async function collectLfsObjects(
  objectStore: ObjectStore,
  base: string,
  commit: string,
  folder: string,
): Promise<string[]> {
  const { git } = objectStore;
  const rows = await git.list(
    "log",
    "-z",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    "--diff-filter=AMT",
    "--format=",
    `${base}..${commit}`,
    "--",
  );
  const files = rows.flatMap((row, at) =>
    at % 2 === 0 ? [{ id: row.split(" ")[3] ?? "", path: rows[at + 1] ?? "" }] : [],
  );
  const filters = await filterNamesIn(
    objectStore,
    commit,
    files.map(({ path }) => path),
  );
  const oids: string[] = [];
  for (const { id, path } of files.filter((file) => filters.get(file.path) === LFS)) {
    const oid = oidIn((await git.maybe("cat-file", "blob", id)) ?? "");
    if (oid === null) continue;
    const content = findLfsContent(objectStore, oid, path);
    if (content === null)
      throw new UsageError(
        `this machine lacks the git-lfs content of ${path}`,
        "Deliver the change from the machine that made it, or run `git lfs fetch --all`.",
      );
    copyLfsObject(content, oid, folder);
    oids.push(oid);
  }
  return oids;
}
