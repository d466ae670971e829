// Git-lfs pointers and their objects. Reading and writing them takes no git-lfs.
import { constants, copyFileSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { isFile, sha256, writeDurably } from "../files.js";
import type { ObjectStore } from "./object-store.js";

export const LFS = "lfs";
export const MAX_POINTER_BYTES = 1024;
const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\r?\n/;

/** The object that a text points to, or null if it is no pointer. */
export function oidIn(text: string): string | null {
  return (text.length <= MAX_POINTER_BYTES && POINTER.exec(text)?.[1]) || null;
}

/** Where we keep what agents wrote, laid out as git-lfs does. All projects share it, since names are hashes. */
export function ownLfsFolder({ gitDir }: ObjectStore): string {
  return join(dirname(gitDir), "lfs");
}

export function userLfsFolder({ checkout }: ObjectStore): string | null {
  return checkout.repository && join(checkout.repository.commonDir, "lfs");
}

function objectFile(folder: string, oid: string): string {
  return join(folder, "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
}

/** A file with this content: the user's object, ours, or the user's file at `path`. */
export function findLfsContent(objectStore: ObjectStore, oid: string, path: string): string | null {
  const stored = [userLfsFolder(objectStore), ownLfsFolder(objectStore)]
    .flatMap((folder) => (folder ? [objectFile(folder, oid)] : []))
    .find(isFile);
  const checkedOut = join(objectStore.checkout.root, path);
  return stored ?? (isFile(checkedOut) && sha256(readFileSync(checkedOut)) === oid ? checkedOut : null);
}

/** Keeps the content, and gives the text that stands for it in a commit. */
export function storeInLfs(objectStore: ObjectStore, content: Buffer): string {
  if (content.length === 0 || (content.length <= MAX_POINTER_BYTES && oidIn(content.toString())))
    return content.toString();
  const oid = sha256(content);
  writeDurably(objectFile(ownLfsFolder(objectStore), oid), content, 0o644);
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${content.length}\n`;
}

export function copyLfsObject(source: string, oid: string, folder: string): void {
  const target = objectFile(folder, oid);
  if (isFile(target)) return;
  mkdirSync(dirname(target), { recursive: true });
  copyFileSync(source, `${target}.tmp`, constants.COPYFILE_FICLONE);
  renameSync(`${target}.tmp`, target);
}
