// Paths inside a repository: relative to its root, with forward slashes. The root itself is "".
import { globMatcher } from "./glob.js";

export function joinPath(...parts: readonly string[]): string {
  const names: string[] = [];
  for (const name of parts.flatMap((part) => part.split("/"))) {
    if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return names.join("/");
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The file's name up to its first dot. */
export function stemOf(path: string): string {
  return nameOf(path).replace(/(?<=.)\..*$/, "");
}

export function isWithin(folder: string, path: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

export function relativeTo(folder: string, path: string): string {
  if (folder === "") return path;
  return isWithin(folder, path) ? path.slice(folder.length + 1) : `../${relativeTo(folderOf(folder), path)}`;
}

/** A folder, then each folder above it, up to the root. */
export function ancestry(folder: string): string[] {
  return folder === "" ? [""] : [folder, ...ancestry(folderOf(folder))];
}

export function leavesRoot(path: string): boolean {
  return /^(\/|[A-Za-z]:[\\/])/.test(path) || isWithin("..", joinPath(path));
}

/** Tests paths against globs. A pattern also matches itself as written, and all that is below a folder of that name. */
export function matcher(patterns: readonly string[]): (path: string) => boolean {
  const globs = patterns.filter((pattern) => /[\\*?[{(]/.test(pattern)).map(globMatcher);
  return (path) => patterns.some((pattern) => isWithin(pattern, path)) || globs.some((matches) => matches(path));
}
