// Which paths are one file on a disk that ignores letter case, as a Mac's does.
import { unique } from "./collections.js";
import { ancestry, folderOf, joinPath, nameOf } from "./paths.js";

/** Equal for two paths that such a disk cannot tell apart. Going through capitals also folds `ſ` and `ß`. */
export function foldCase(path: string): string {
  return path.normalize("NFC").toUpperCase().toLowerCase();
}

/** The files and folders that such a disk cannot hold together. Two folders alone can be held as one. */
export function caseCollisions(files: readonly string[]): string[] {
  const folders = unique(unique(files.map(folderOf)).flatMap(ancestry));
  const first = new Map(folders.map((folder) => [foldCase(folder), folder]));
  const collisions: string[] = [];
  for (const file of files) {
    const other = first.get(foldCase(file));
    if (other === undefined) first.set(foldCase(file), file);
    else collisions.push(other, file);
  }
  return unique(collisions);
}

/** On such a disk, git finds a tracked file under its old path, and also lists it as untracked under the disk's spelling. */
export function caseRenames(
  tracked: readonly string[],
  untracked: readonly string[],
): { removed: string[]; added: string[] } {
  const trackedAs = new Map(tracked.map((path) => [foldCase(path), path]));
  const spellingOf = (path: string): string => joinPath(foldCase(folderOf(path)), nameOf(path));
  const spellings = new Set(tracked.flatMap(ancestry).map(spellingOf));
  // Where `Docs/a` and `docs/b` are tracked, the checkout itself has made `Docs/b`.
  const added = untracked.filter(
    (path) => !ancestry(path).every((part) => spellings.has(spellingOf(part))) || !trackedAs.has(foldCase(path)),
  );
  return { removed: added.flatMap((path) => trackedAs.get(foldCase(path)) ?? []), added };
}
