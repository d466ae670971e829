import {
  constants,
  copyFileSync,
  type Dirent,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { escapeRegExp } from "../core/text.js";
import { contains, remove } from "../system/files.js";
import { quote } from "../system/process/shell.js";

/** A project that was installed at one path, whose files are at a second, and which must now work at a third. */
export interface Relocation {
  installedAt: string;
  source: string;
  seenAt: string;
}

interface SyncOptions extends Relocation {
  /** What Python compiled in the copy stays. uv compiles nothing as it installs, so each run would compile it all again. */
  keepsBytecode?: boolean;
}

const BYTECODE = "__pycache__";
/** Caches that a tool keeps among the packages. One from another tree could answer for this one. */
const CACHE = /\/node_modules\/\.(cache|vite|vite-temp|vitest|tmp)$/;
/** Small text files in which installers write the project's absolute path. */
const HOLDS_PATHS = /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/(_+editable_[^/]*\.py|pyvenv\.cfg|direct_url\.json)$/;
const MAX_SCRIPT_BYTES = 256 * 1024;
const SAME_TIME_MS = 1;

/**
 * Makes `copy` a private copy of the folder `original`, in which links and scripts lead to the relocated project and
 * never back into the user's. It writes only what differs, so a second call costs one walk.
 */
export function syncFolder(original: string, copy: string, options: SyncOptions): void {
  if (!lstatSync(copy, { throwIfNoEntry: false })?.isDirectory()) {
    remove(copy);
    mkdirSync(copy);
  }
  const wanted = readdirSync(original, { withFileTypes: true }).filter(({ name }) => !CACHE.test(`${copy}/${name}`));
  const names = new Set(wanted.map(({ name }) => name));
  const extra = readdirSync(copy).filter((name) => !names.has(name));
  for (const name of extra) if (name !== BYTECODE) remove(`${copy}/${name}`);
  const written = wanted.filter((entry) =>
    mirrorEntry(entry, `${original}/${entry.name}`, `${copy}/${entry.name}`, options),
  );
  // Python takes a new source of the same size and second for the one that it compiled.
  if (extra.includes(BYTECODE) && (written.length > 0 || !options.keepsBytecode)) remove(`${copy}/${BYTECODE}`);
}

/** Whether it wrote a file or a link at `copy`. */
function mirrorEntry(entry: Dirent, original: string, copy: string, options: SyncOptions): boolean {
  if (entry.isSymbolicLink()) return mirrorLink(original, copy, options);
  if (entry.isFile()) return mirrorFile(original, copy, options);
  if (entry.isDirectory()) syncFolder(original, copy, options);
  return false;
}

function mirrorLink(original: string, copy: string, { installedAt, source, seenAt }: Relocation): boolean {
  const written = readlinkSync(original);
  const reached = resolve(dirname(original), written);
  const project = [installedAt, source].find((folder) => contains(folder, reached));
  const target = project ? join(seenAt, relative(project, reached)) : reached;
  if (lstatSync(copy, { throwIfNoEntry: false })?.isSymbolicLink() && readlinkSync(copy) === target) return false;
  remove(copy);
  symlinkSync(target, copy);
  return true;
}

function mirrorFile(original: string, copy: string, { installedAt, seenAt }: Relocation): boolean {
  const wanted = lstatSync(original);
  const present = lstatSync(copy, { throwIfNoEntry: false });
  const mayHoldPaths = wanted.size < MAX_SCRIPT_BYTES && HOLDS_PATHS.test(original);
  if (
    present?.isFile() &&
    // Installers set the time of modification, so a new file may have the old one's.
    present.ctimeMs >= wanted.ctimeMs &&
    Math.abs(present.mtimeMs - wanted.mtimeMs) < SAME_TIME_MS &&
    (mayHoldPaths || present.size === wanted.size)
  )
    return false;

  if (present) remove(copy);
  const bytes = mayHoldPaths ? readFileSync(original) : null;
  if (bytes?.includes(installedAt) && !bytes.includes(0)) {
    writeFileSync(copy, relocateScript(bytes.toString(), installedAt, seenAt), { mode: wanted.mode });
  } else {
    copyFileSync(original, copy, constants.COPYFILE_FICLONE);
  }
  utimesSync(copy, wanted.atimeMs / 1000, wanted.mtimeMs / 1000);
  return true;
}

/** The new path may need quotes where the old one did not. A `#!` line can have none, so Python is then started through sh. */
function relocateScript(text: string, from: string, to: string): string {
  if (quote(to) === to) return relocate(text, from, to);
  const old = escapeRegExp(from);
  const shebang = new RegExp(`^#!(${old}/\\S*/(?:python|pypy)[\\d.]*)(?=\\s)(.*)`);
  const unquoted = new RegExp(`(?<=^'''exec' |\\bVIRTUAL_ENV=)${old}/\\S*`, "gm");
  const rewritten = text.replace(shebang, `#!/bin/sh\n'''exec' "$1"$2 "$$0" "$$@"\n' '''`).replace(unquoted, '"$&"');
  return relocate(rewritten, from, to);
}

/** Replaces a folder's path wherever it stands whole: /work/app, but not /work/app-old. */
export function relocate(text: string, from: string, to: string): string {
  return text.replace(new RegExp(`(?<![\\w./-])${escapeRegExp(from)}(?![\\w.-])`, "g"), () => to);
}
