// Files on their way to a remote machine, and back.
import { randomUUID } from "node:crypto";
import { lstatSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadEntry } from "tar";
import { messageOf } from "../../core/errors.js";
import { OutageError } from "../../core/ports/workspace.js";
import { remove } from "../../system/files.js";
import { quote } from "../../system/process/shell.js";
import type { Contree } from "./client.js";

/** Paths below a folder here, which are to be the same below a folder there. Those that are missing here go. */
export interface FileSet {
  from: string;
  into: string;
  paths: readonly string[];
}

export interface Upload {
  /** By the path at which each upload is to lie. */
  files: Record<string, string>;
  /** Unpacks them, and fails if it cannot. */
  script: string;
}

/** Our own folder on the remote machine. */
export const UPLOAD_FOLDER = "/.cbc";
const MAX_DOWNLOAD_BYTES = 1024 ** 3;

/** With `isOld`, the files are dated 1970, and so count as unchanged. Otherwise they are as new as an edit would be. */
export async function upload(
  contree: Contree,
  folder: string,
  fileSets: readonly FileSet[],
  isOld: boolean,
  signal?: AbortSignal,
): Promise<Upload> {
  const tar = await import("tar");
  const files: Record<string, string> = {};
  const lines: string[] = [];
  for (const { from, into, paths } of fileSets) {
    const present = paths.filter((path) => exists(join(from, path)));
    const gone = paths.filter((path) => !exists(join(from, path)));
    lines.push(`mkdir -p ${quote(into)}`, `cd ${quote(into)}`);
    for (const path of paths.filter((own) => own !== ".")) lines.push(`rm -rf ${quote(`./${path}`)}`);
    // Git keeps no empty folder, and Python would take one for a package.
    for (const parent of new Set(gone.map(dirname)))
      if (parent !== ".") lines.push(`rmdir -p ${quote(`./${parent}`)} 2>/dev/null || :`);
    if (present.length === 0) continue;

    const file = join(folder, `${randomUUID()}.tgz`);
    try {
      // With no owner and no time, the same files give the same archive, whose upload can then be skipped.
      await tar.create(
        { file, cwd: from, gzip: { level: 1 }, portable: true, noMtime: true },
        present.map((path) => `./${path}`),
      );
      const there = `${UPLOAD_FOLDER}/in-${lines.length}.tgz`;
      files[there] = await contree.upload(file, signal);
      lines.push(`tar -xz${isOld ? "" : "m"}f ${there}`, `rm ${there}`);
    } finally {
      remove(file);
    }
  }
  return { files, script: lines.join("\n") };
}

function exists(path: string): boolean {
  try {
    return lstatSync(path) !== undefined;
  } catch {
    return false;
  }
}

/** Commands wrote what is in the archive. Only its plain files and folders come out, and only below `into`. */
export async function unpack(response: Response, into: string, keepsLinks = false): Promise<void> {
  const tar = await import("tar");
  let bytes = 0;
  const filter = (_: string, entry: object): boolean => {
    const { type, size } = entry as ReadEntry;
    bytes += size;
    return (
      bytes <= MAX_DOWNLOAD_BYTES &&
      (type === "File" || type === "Directory" || (keepsLinks && type === "SymbolicLink"))
    );
  };
  try {
    await pipeline(
      Readable.fromWeb(response.body ?? new ReadableStream()),
      tar.extract({ cwd: into, filter, preserveOwner: false, noMtime: true }),
    );
  } catch (error) {
    throw new OutageError(
      `what a command wrote could not be fetched from ConTree: ${messageOf(error)}`,
      "Try again later.",
    );
  }
  if (bytes > MAX_DOWNLOAD_BYTES)
    throw new OutageError("a command wrote more than 1 GiB in ConTree", "Use --sandbox local.");
}

/** Tells which files below a folder were written or removed since it last looked. */
export class Changes {
  private readonly folder: string;
  private seen = new Map<string, string>();

  constructor(folder: string) {
    this.folder = folder;
  }

  since(): string[] {
    const now = new Map<string, string>();
    for (const pending = [""]; pending.length > 0; ) {
      const parent = pending.pop() ?? "";
      const names = readdirSync(join(this.folder, parent));
      if (names.length === 0 && parent !== "") now.set(parent, "empty");
      for (const path of names.map((name) => join(parent, name))) {
        const stats = lstatSync(join(this.folder, path), { bigint: true });
        if (stats.isDirectory()) pending.push(path);
        else now.set(path, `${stats.ino} ${stats.size} ${stats.ctimeNs}`);
      }
    }
    const before = this.seen;
    this.seen = now;
    const gone = [...before.keys()].filter((path) => !now.has(path) && !exists(join(this.folder, path)));
    return [...gone, ...[...now].flatMap(([path, stamp]) => (before.get(path) === stamp ? [] : path))];
  }
}
