// A backup on the disk, for the case that this process is killed before it can put anything back. It lies in a private
// temporary folder, since a copy in the store would keep the user's secrets.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, relative } from "node:path";
import { isFile, isFolder, namesInFolder, remove } from "../files.js";
import { isRunning, OWN_MARK } from "../process/identity.js";
import type { ObjectStore } from "./object-store.js";

const linksOf = ({ gitDir }: ObjectStore): string => join(gitDir, "crash-copies");

/** An empty folder, which a later process finds unless it is discarded. Put no link in it: cleaning up could follow one. */
export function openCrashCopy(objectStore: ObjectStore): { folder: string; discard(): void } {
  const folder = mkdtempSync(join(tmpdir(), "cbc-backup-"));
  const link = join(linksOf(objectStore), `${OWN_MARK}@${basename(folder)}`);
  mkdirSync(linksOf(objectStore), { recursive: true });
  symlinkSync(folder, link);
  return {
    folder,
    discard() {
      remove(folder);
      remove(link);
    },
  };
}

/** The copies that killed processes left, each cut down to the files that the checkout no longer has as they were. */
export function takeCrashCopies(objectStore: ObjectStore): { folder: string; paths: string[] }[] {
  const { root } = objectStore.checkout;
  const links = namesInFolder(linksOf(objectStore)).filter((name) => !isRunning(name.split("@")[0] ?? ""));
  return links.flatMap((name) => {
    const folder = readlinkSync(join(linksOf(objectStore), name));
    remove(join(linksOf(objectStore), name));
    const paths: string[] = [];
    for (const entry of isFolder(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : []) {
      if (!entry.isFile()) continue;
      const copy = join(entry.parentPath, entry.name);
      const path = relative(folder, copy);
      if (isFile(join(root, path)) && readFileSync(join(root, path)).equals(readFileSync(copy))) remove(copy);
      else paths.push(path);
    }
    if (paths.length === 0) remove(folder);
    return paths.length > 0 ? [{ folder, paths }] : [];
  });
}
