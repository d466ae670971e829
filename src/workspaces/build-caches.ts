// Starts the checks' build caches from copies of the user's own, so that their first build is not from nothing.
import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  type Stats,
  utimesSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { folderOf, nameOf } from "../core/paths.js";
import { emptyFolder, isFolder } from "../system/files.js";
import { userCacheFolder } from "../system/toolchains.js";
import type { Machine } from "./environment.js";

interface CacheFile {
  path: string;
  stats: Stats;
}

const MAX_BYTES = 2 ** 31;
const MAX_OLDER_GO_BYTES = 2 ** 29;
const HOUR_MS = 60 * 60 * 1000;

/** Several processes may use Go's cache at once, so the workspaces for checks share this one. Null without Go. */
export function sharedGoCache(folder: string, { variables }: Machine, tracked: readonly string[]): string | null {
  if (!tracked.some((path) => nameOf(path) === "go.mod")) return null;
  if (mkdirSync(folder, { recursive: true }) !== undefined)
    copy(variables.GOCACHE ?? join(userCacheFolder(variables), "go-build"), folder, lastUsed);
  return folder;
}

/** Call it before the workspace has files: Cargo trusts what it built for as long as no source is newer. */
export function seedCargoCache(cache: string, { checkoutRoot, variables }: Machine, tracked: readonly string[]): void {
  const target = tracked
    .filter((path) => nameOf(path) === "Cargo.toml")
    .map((path) => resolve(checkoutRoot, folderOf(path), variables.CARGO_TARGET_DIR ?? "target", "debug"))
    .find(existsSync);
  if (target) copy(target, emptyFolder(join(cache, "cargo/debug")), allOrNone);
}

/** Go's cache serves every project of the user's. Each entry stands alone, and is dated by its last use, to within an hour. */
function lastUsed(files: readonly CacheFile[]): CacheFile[] {
  const newestFirst = files.toSorted((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
  const lastHourMs = (newestFirst[0]?.stats.mtimeMs ?? 0) - HOUR_MS;
  let bytes = 0;
  return newestFirst.filter(
    ({ stats }) => (bytes += stats.size) <= (stats.mtimeMs >= lastHourMs ? MAX_BYTES : MAX_OLDER_GO_BYTES),
  );
}

/** Cargo would not notice that a part is missing, or that a file from the future is stale. */
function allOrNone(files: readonly CacheFile[]): readonly CacheFile[] {
  const bytes = files.reduce((sum, { stats }) => sum + stats.size, 0);
  const now = Date.now();
  return bytes <= MAX_BYTES && files.every(({ stats }) => stats.isFile() && stats.mtimeMs < now) ? files : [];
}

function copy(from: string, to: string, choose: (files: readonly CacheFile[]) => readonly CacheFile[]): void {
  if (!isFolder(from)) return;
  try {
    const files = readdirSync(from, { recursive: true, encoding: "utf8" })
      .map((path) => ({ path, stats: lstatSync(join(from, path)) }))
      .filter(({ stats }) => !stats.isDirectory());
    for (const { path, stats } of choose(files)) {
      mkdirSync(dirname(join(to, path)), { recursive: true });
      copyFileSync(join(from, path), join(to, path), constants.COPYFILE_FICLONE);
      utimesSync(join(to, path), stats.atimeMs / 1000, stats.mtimeMs / 1000);
    }
  } catch {
    emptyFolder(to); // The user's own build is at work there, or the disk is full. An empty cache is only slower.
  }
}
