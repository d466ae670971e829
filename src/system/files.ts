import { createHash, randomUUID } from "node:crypto";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

export const MAX_UNTRUSTED_BYTES = 256 * 1024 * 1024;
/** Links may form a loop. */
const MAX_LINKS = 8;

export function sha256(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

/** A reader sees the old file or the whole new one, never a part. */
export function writeAtomically(file: string, content: string | Buffer, mode = 0o644, flush = false): void {
  mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    writeFileSync(draft, content, { mode, flush });
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** The same, and the content is on the disk before it has its name, so that a power cut leaves no empty file. */
export function writeDurably(file: string, content: string | Buffer, mode: number): void {
  writeAtomically(file, content, mode, true);
}

export function readIfPresent(file: string): string | null {
  return isFile(file) ? readFileSync(file, "utf8") : null;
}

/** A file that a command wrote. It may be a link, a pipe or endless, and then reads as empty. */
export function readUntrusted(file: string, maxBytes: number = MAX_UNTRUSTED_BYTES): string {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= maxBytes ? readFileSync(file, "utf8") : "";
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

export function namesInFolder(folder: string): string[] {
  return isFolder(folder) ? readdirSync(folder).sort() : [];
}

export function contains(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** The path with every link followed, whether or not its last parts exist. */
export function realPath(path: string): string {
  return followLinks(resolve(path), MAX_LINKS);
}

function followLinks(path: string, linksLeft: number): string {
  if (existsSync(path)) return realpathSync.native(path);
  const folder = followLinks(dirname(path), linksLeft);
  const missing = join(folder, basename(path));
  // A write through a broken link makes the file that it names.
  const target = linksLeft > 0 ? linkTarget(missing) : null;
  return target === null ? missing : followLinks(resolve(folder, target), linksLeft - 1);
}

function linkTarget(path: string): string | null {
  try {
    return readlinkSync(path);
  } catch {
    return null;
  }
}

/** Removes a file or folder. It unlinks links without following them, and is not stopped by a read-only folder. */
export function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    unlock(path);
    rmSync(path, { recursive: true, force: true });
  }
}

function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) unlock(join(folder, entry.name));
  }
}

export function emptyFolder(path: string): string {
  remove(path);
  mkdirSync(path, { recursive: true });
  return path;
}
