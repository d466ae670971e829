// The user's files as they were at one moment, ignored and confidential ones too.

import {
  cpSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { unique } from "../../core/collections.js";
import { FOLDER_STAMP, fileStamp } from "../file-stamp.js";
import { contains, isFolder, namesInFolder, realPath } from "../files.js";
import { openCrashCopy } from "./crash-copy.js";
import { type ObjectStore, workingGit } from "./object-store.js";
import {
  type IndexEntry,
  ignoredFiles,
  isPresent,
  isReadable,
  readWorkingTree,
  SUBMODULE_MODE,
} from "./working-tree.js";

export interface ChangedFile {
  /** Relative to the checkout's root. */
  path: string;
  isDeleted: boolean;
}

export interface Backup {
  /** Those that were added, changed or deleted since. */
  changedFiles(): Promise<ChangedFile[]>;
  /** Writes these as they were into a new private folder outside the store, and gives its path. */
  save(files: readonly ChangedFile[]): Promise<string>;
  /** Copies deleted files back from that folder. */
  restore(files: readonly ChangedFile[], folder: string): void;
  /** Removes the copy that is kept against a crash. */
  close(): void;
}

type Blob = Pick<IndexEntry, "id" | "mode">;

interface Copy {
  content: Buffer;
  mode: number;
  isLink: boolean;
}

/** They are held in memory, smallest first, since a copy in the store would keep their secrets. */
const MAX_HELD_BYTES = 256 * 2 ** 20;
/** A larger one holds packages or a build, which can be made again. */
const MAX_IN_IGNORED_FOLDER = 1000;

export async function backUpCheckout(objectStore: ObjectStore): Promise<Backup> {
  const { root, repository } = objectStore.checkout;
  const git = workingGit(objectStore);
  const [before, edited] = await Promise.all([filesOf(objectStore), git.list("diff-files", "-z", "--name-only")]);
  const isEdited = new Set(edited);
  const stamps = new Map(before.paths.map((path) => [path, stampOf(join(root, path))]));
  // Git has the others.
  const copies = hold(
    root,
    before.paths.filter((path) => !before.blobs.has(path) || isEdited.has(path)),
  );
  const crashCopy = openCrashCopy(objectStore);
  for (const [path, copy] of copies)
    if (!copy.isLink && !path.startsWith("../")) write(join(crashCopy.folder, path), copy);

  return {
    close: crashCopy.discard,

    async changedFiles() {
      const now = await filesOf(objectStore).catch(() => before);
      return unique([...before.paths, ...now.paths])
        .filter((path) => stampOf(join(root, path)) !== (stamps.get(path) ?? null))
        .map((path) => ({ path, isDeleted: !isPresent(join(root, path)) }));
    },

    async save(files) {
      const parent = repository && isFolder(repository.gitDir) ? repository.gitDir : tmpdir();
      const folder = mkdtempSync(join(parent, "cbc-backup-"));
      for (const { path } of files.filter((file) => stamps.get(file.path))) {
        const blob = isEdited.has(path) ? undefined : before.blobs.get(path);
        const copy = blob ? await fromGit(objectStore, path, blob) : copies.get(path);
        if (copy) write(placeIn(folder, path), copy);
      }
      return folder;
    },

    restore(files, folder) {
      for (const { path } of files) {
        const [copy, file] = [placeIn(folder, path), join(root, path)];
        if (isPresent(copy) && contains(root, realPath(dirname(file))))
          cpSync(copy, file, { verbatimSymlinks: true, force: false });
      }
    },
  };
}

/** The user's own git knows their filters. Ours has the task's base, in case theirs is gone too. */
async function fromGit(objectStore: ObjectStore, path: string, { id, mode }: Blob): Promise<Copy | undefined> {
  const isLink = mode === "120000";
  const content = await workingGit(objectStore)
    .bytes("cat-file", ...(isLink ? ["blob"] : ["--filters", `--path=${path}`]), id)
    .catch(() => objectStore.git.bytes("cat-file", "blob", id))
    .catch(() => undefined);
  return content && { content, mode: mode === "100755" ? 0o755 : 0o644, isLink };
}

/** A linked worktree's git config lies outside its root. */
function placeIn(folder: string, path: string): string {
  return join(folder, path.replace(/^(\.\.\/)+/, ""));
}

/** Every file apart from those in large ignored folders, and the files through which git would run a command. */
async function filesOf(objectStore: ObjectStore): Promise<{ paths: string[]; blobs: Map<string, Blob> }> {
  const { root, repository } = objectStore.checkout;
  const git = workingGit(objectStore);
  const [{ tracked, untracked }, ignored] = await Promise.all([readWorkingTree(git, root), ignoredFiles(git)]);
  const gitDir = repository && relative(root, repository.commonDir);
  const hooks = namesInFolder(join(root, gitDir ?? "", "hooks")).map((name) => `hooks/${name}`);
  const gitFiles = gitDir ? ["config", ...hooks].map((name) => `${gitDir}/${name}`) : [];
  const files = tracked.filter(({ mode }) => mode !== SUBMODULE_MODE);
  return {
    paths: unique([
      ...files.map(({ path }) => path),
      ...untracked,
      ...ignored.flatMap((path) => filesBelow(root, path)),
      ...gitFiles,
    ]),
    blobs: new Map(files.filter((file) => !file.isFlagged && !file.isUnmerged).map((file) => [file.path, file])),
  };
}

/** The file at this path, or the files of a folder. A folder with too many stands for itself, so that its loss shows. */
function filesBelow(root: string, top: string): string[] {
  const paths = [top];
  for (const path of paths) {
    if (stampOf(join(root, path)) === FOLDER_STAMP)
      paths.push(
        ...namesInFolder(join(root, path))
          .slice(0, MAX_IN_IGNORED_FOLDER)
          .map((name) => `${path}/${name}`),
      );
    if (paths.length > MAX_IN_IGNORED_FOLDER) return [top];
  }
  return paths.filter((path) => stampOf(join(root, path)) !== FOLDER_STAMP);
}

/** Null for what is not there. */
function stampOf(file: string): string | null {
  return isPresent(file) ? fileStamp(file) : null;
}

function hold(root: string, paths: readonly string[]): Map<string, Copy> {
  const files = paths
    .filter((path) => isReadable(join(root, path)))
    .map((path) => ({ path, file: join(root, path), stats: lstatSync(join(root, path)) }))
    .filter(({ stats }) => stats.isFile() || stats.isSymbolicLink())
    .sort((a, b) => a.stats.size - b.stats.size);
  const copies = new Map<string, Copy>();
  let bytes = 0;
  for (const { path, file, stats } of files) {
    bytes += stats.size;
    if (bytes > MAX_HELD_BYTES) break;
    const isLink = stats.isSymbolicLink();
    copies.set(path, { content: isLink ? readlinkSync(file, "buffer") : readFileSync(file), mode: stats.mode, isLink });
  }
  return copies;
}

function write(file: string, { content, mode, isLink }: Copy): void {
  mkdirSync(dirname(file), { recursive: true });
  if (isLink) symlinkSync(content, file);
  else writeFileSync(file, content, { mode });
}
