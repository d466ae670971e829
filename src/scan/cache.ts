import { join } from "node:path";
import { readIfPresent, writeAtomically } from "../system/files.js";
import { VERSION } from "../system/installation.js";

/** What earlier scans of a checkout worked out. Each key names the content that its value came from, so none goes stale. */
export class ScanCache<T> {
  private readonly file: string;

  constructor(folder: string, name: string) {
    this.file = join(folder, `${name}-${VERSION}.json`);
  }

  read(): Map<string, T> {
    try {
      return new Map(JSON.parse(readIfPresent(this.file) ?? "[]") as [string, T][]);
    } catch {
      return new Map(); // A damaged file only costs time.
    }
  }

  write(entries: Iterable<readonly [string, T]>): void {
    writeAtomically(this.file, JSON.stringify([...entries]), 0o600);
  }
}
