import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { type FileChange, touchedPaths } from "../../core/change.js";
import { unique } from "../../core/collections.js";
import { messageOf, UsageError } from "../../core/errors.js";
import { foldCase } from "../../core/letter-case.js";
import { memoised } from "../../core/memoised.js";
import { ancestry, folderOf, joinPath, nameOf } from "../../core/paths.js";
import { listed } from "../../core/text.js";
import { fileStamp } from "../../system/file-stamp.js";
import { namesInFolder, remove } from "../../system/files.js";
import { filterNames, filtersOf, withRequiredFilters } from "../../system/git/filters.js";
import { findLfsContent, LFS, MAX_POINTER_BYTES, oidIn } from "../../system/git/lfs.js";
import { type ObjectStore, withOwnIndex, workingGit } from "../../system/git/object-store.js";
import { isPresent, readWorkingTree } from "../../system/git/working-tree.js";
import { CONFLICT, type FileState, hasSameContent, mergeFile } from "./merge.js";
import { commitPlan, type Edits, prepare, type RenamePlan, withCheckoutLocked } from "./transaction.js";

export interface Change {
  base: string;
  commit: string;
  changes: readonly FileChange[];
}

const MAX_NAMED = 20;

/** Merges a change into the user's files, wholly or not at all. The index stays as it is. */
export function applyChange(objectStore: ObjectStore, change: Change): Promise<"applied" | "already_applied"> {
  return withCheckoutLocked(objectStore, async () => {
    const plan = await planChange(objectStore, change);
    if (plan.steps.length === 0) remove(plan.staging);
    else await commitPlan(objectStore, plan);
    return plan.steps.length === 0 ? "already_applied" : "applied";
  });
}

export async function planChange(objectStore: ObjectStore, change: Change): Promise<RenamePlan> {
  const { root, repository } = objectStore.checkout;
  // A rename cannot leave its file system.
  const parent = repository && statSync(repository.gitDir).dev === statSync(root).dev ? repository.gitDir : root;
  let staging: string | undefined;
  try {
    staging = mkdtempSync(join(parent, ".cbc-apply-"));
    writeFileSync(join(staging, ".gitignore"), "*\n");
    return prepare(root, staging, await editsFor(objectStore, change, staging));
  } catch (error) {
    if (staging) remove(staging);
    if (error instanceof UsageError) throw error;
    throw new UsageError(
      `the change could not be written: ${messageOf(error)}`,
      "Nothing was changed. Fix that, and try again.",
    );
  }
}

async function editsFor(objectStore: ObjectStore, { base, commit, changes }: Change, staging: string): Promise<Edits> {
  const { root } = objectStore.checkout;
  const paths = touchedPaths(changes);
  const filters = await filterNames(workingGit(objectStore), paths);
  await refuseOutsideSparseCheckout(objectStore, paths);
  refuseFolderCaseRename(root, changes);
  const oldPaths = new Map(changes.map(({ path, old_path }) => [path, old_path ?? path]));
  const readerOf = (folder: string): ((path: string | null) => FileState | null) => {
    const isFileAt = fileFinder(folder);
    return (path) => {
      const file = path !== null && isFileAt(path) ? readFile(join(folder, path)) : null;
      return file && path && filters.get(path) === LFS
        ? withLfsContent(objectStore, [path, oldPaths.get(path) ?? path], file)
        : file;
    };
  };
  const before = changes.flatMap(({ old_path }) => old_path ?? []);
  const after = changes.filter(({ status }) => status !== "deleted").map(({ path }) => path);
  const inBase = readerOf(await checkOut(objectStore, base, before, join(staging, "base")));
  const inChange = readerOf(await checkOut(objectStore, commit, after, join(staging, "change")));
  const inCheckout = readerOf(root);
  // Taken before any is read, so that an edit in between shows.
  const stamps = new Map(paths.filter(fileFinder(root)).map((path) => [path, fileStamp(join(root, path))]));

  const [old, written, conflicts] = [new Map<string, string>(), new Map<string, FileState>(), [] as string[]];
  for (const { path, old_path, status } of changes) {
    const sides = { base: inBase(old_path), theirs: status === "deleted" ? null : inChange(path) };
    const [present, moving] = [inCheckout(path), status === "renamed" ? inCheckout(old_path) : null];
    const merged = await mergeFile(objectStore.git, staging, { ...sides, ours: moving ?? present });
    // A submodule is checked out as a folder, and reads as no file.
    const isSubmodule = (old_path !== null && !sides.base) || (status !== "deleted" && !sides.theirs);
    const isLost = !moving && !present && status !== "added" && status !== "deleted";
    if (merged === CONFLICT || isSubmodule || isLost || (moving && present && !hasSameContent(merged, present))) {
      conflicts.push(...unique([old_path ?? path, path]));
      continue;
    }
    if (filters.get(path) === LFS && lfsOidOf(merged) && !hasSameContent(merged, moving ?? present))
      throw new UsageError(
        `this machine lacks the git-lfs content of ${path}`,
        "Nothing was changed. Apply the change on the machine that made it, or run `git lfs fetch --all`.",
      );
    if (moving && old_path) old.set(old_path, stamps.get(old_path) ?? "");
    if (hasSameContent(merged, present) && merged?.mode === present?.mode) continue;
    if (present) old.set(path, stamps.get(path) ?? "");
    if (merged) written.set(path, merged);
  }

  conflicts.push(...[...written.keys()].filter((path) => isInTheWay(root, path, old)));
  if (conflicts.length === 0) return { old, written };
  throw new UsageError(
    `the change conflicts with your files in ${root}: ${listed(conflicts, MAX_NAMED)}`,
    "Nothing was changed. Set your own edits of those aside and try again, or run the task again on the files as they are now.",
  );
}

/** Git would not see an edit or a removal there. */
async function refuseOutsideSparseCheckout(objectStore: ObjectStore, paths: readonly string[]): Promise<void> {
  const { root } = objectStore.checkout;
  const touched = new Set(paths);
  const { tracked } = await readWorkingTree(workingGit(objectStore), root);
  const absent = tracked
    .filter(({ path, isFlagged }) => isFlagged && touched.has(path) && !isPresent(join(root, path)))
    .map(({ path }) => path);
  if (absent.length > 0)
    throw new UsageError(
      `the change edits files that your sparse checkout leaves out: ${listed(absent, MAX_NAMED)}`,
      "Nothing was changed. Bring them in with `git sparse-checkout add FOLDER`, and try again.",
    );
}

/** Where the disk ignores case, the files would land in the old folder, and it would keep its name. */
function refuseFolderCaseRename(root: string, changes: readonly FileChange[]): void {
  const isFileAt = fileFinder(root);
  for (const { path, old_path } of changes) {
    const [from, to] = [folderOf(old_path ?? path), folderOf(path)];
    if (
      old_path &&
      from !== to &&
      foldCase(from) === foldCase(to) &&
      isFileAt(old_path) &&
      isPresent(join(root, to, nameOf(old_path)))
    )
      throw new UsageError(
        `the change renames ${from} to ${to}, which this disk takes for the same folder`,
        "Nothing was changed. Rename the folder yourself, with `git mv` by way of a third name, and try again.",
      );
  }
}

/** Writes these files of a commit below a folder, through the user's filters and with their line endings. */
async function checkOut(
  objectStore: ObjectStore,
  commit: string,
  paths: readonly string[],
  folder: string,
): Promise<string> {
  const filtering = withRequiredFilters(workingGit(objectStore), await filtersOf(objectStore), "smudge");
  const withoutLfs = ["filter.lfs.process=", "filter.lfs.smudge=", "filter.lfs.required=false"];
  mkdirSync(folder);
  await withOwnIndex(objectStore, filtering.with({ config: withoutLfs }), async (git) => {
    await git.text("read-tree", commit);
    const stdin = paths.map((path) => `${path}\0`).join("");
    await git.with({ stdin }).text("checkout-index", `--prefix=${folder}/`, "-z", "--stdin");
  });
  return folder;
}

/** Whether a file or link has exactly this path. It follows no link, and is not misled where case does not count. */
function fileFinder(root: string): (path: string) => boolean {
  const names = memoised((folder: string) => new Set(namesInFolder(join(root, folder))));
  const isAt = (path: string, isFolder: boolean): boolean =>
    path === "" ||
    (isAt(folderOf(path), true) &&
      names(folderOf(path)).has(nameOf(path)) &&
      lstatSync(join(root, path)).isDirectory() === isFolder);
  return (path) => isAt(path, false);
}

function readFile(file: string): FileState {
  const stats = lstatSync(file);
  if (stats.isSymbolicLink()) return { content: readlinkSync(file, "buffer"), isLink: true, mode: 0 };
  if (!stats.isFile()) throw new Error(`${file} is not a regular file`);
  return { content: readFileSync(file), isLink: false, mode: stats.mode & 0o7777 };
}

function lfsOidOf(file: FileState | null): string | null {
  return file && file.content.length <= MAX_POINTER_BYTES ? oidIn(file.content.toString()) : null;
}

/** The user's file at one of `paths` may be the only copy. */
function withLfsContent(objectStore: ObjectStore, paths: readonly string[], file: FileState): FileState {
  const oid = lfsOidOf(file);
  const source = oid && paths.map((path) => findLfsContent(objectStore, oid, path)).find(Boolean);
  return source ? { ...file, content: readFileSync(source) } : file;
}

/** Whether a file that stays lies where this one's folder must be, or in a folder where it must be itself. */
function isInTheWay(root: string, path: string, old: Edits["old"]): boolean {
  const isFolderAt = (place: string): boolean => lstatSync(join(root, place)).isDirectory();
  const holdsOthers = (place: string): boolean =>
    isFolderAt(place)
      ? readdirSync(join(root, place)).some((name) => holdsOthers(joinPath(place, name)))
      : !old.has(place);
  for (const place of ancestry(path).slice(0, -1).reverse()) {
    if (old.has(place) || !isPresent(join(root, place))) return false;
    if (!isFolderAt(place)) return place !== path || ![...old.keys()].some((own) => foldCase(own) === foldCase(path));
  }
  return holdsOthers(path);
}
