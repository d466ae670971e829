// The three-way merge of one file, in the form that it has in a checkout.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Git, GitError } from "../../system/git/git.js";

export interface FileState {
  /** For a link, its target. */
  content: Buffer;
  isLink: boolean;
  /** Its permissions. */
  mode: number;
}

/** Null is a file that is not there. */
export interface Sides {
  base: FileState | null;
  /** The user's. */
  ours: FileState | null;
  /** The verified one. */
  theirs: FileState | null;
}

export const CONFLICT = "conflict";
const EXECUTABLE = 0o100;

export function hasSameContent(a: FileState | null, b: FileState | null): boolean {
  return a && b ? a.isLink === b.isLink && a.content.equals(b.content) : a === b;
}

/** `scratch` is a folder for git's input. */
export async function mergeFile(git: Git, scratch: string, sides: Sides): Promise<FileState | null | typeof CONFLICT> {
  const { base, ours, theirs } = withOurLineEndings(sides);
  const merged = hasSameContent(ours, base)
    ? theirs
    : hasSameContent(ours, theirs) || hasSameContent(base, theirs)
      ? ours
      : await mergeText(git, scratch, { base, ours, theirs });
  return merged && merged !== CONFLICT ? { ...merged, mode: mergedMode(sides, merged) } : merged;
}

/** The user's permissions stay, apart from a change of whether the file can be run. */
function mergedMode({ base, ours, theirs }: Sides, merged: FileState): number {
  if (!ours || !theirs || ours.isLink || merged.isLink) return merged.mode;
  const wanted = theirs.mode & EXECUTABLE;
  if (wanted === (ours.mode & EXECUTABLE) || (base && wanted === (base.mode & EXECUTABLE))) return ours.mode;
  return wanted ? ours.mode | ((ours.mode & 0o444) >> 2) : ours.mode & ~0o111;
}

async function mergeText(
  git: Git,
  scratch: string,
  { base, ours, theirs }: Sides,
): Promise<FileState | typeof CONFLICT> {
  if (!base || !ours || !theirs || [base, ours, theirs].some(({ isLink }) => isLink)) return CONFLICT;
  const files = Object.entries({ ours, base, theirs }).map(([name, { content }]) => {
    writeFileSync(join(scratch, `${name}.txt`), content);
    return join(scratch, `${name}.txt`);
  });
  try {
    return { ...ours, content: await git.bytes("merge-file", "--stdout", ...files) };
  } catch (error) {
    if (error instanceof GitError) return CONFLICT; // Also for a binary file.
    throw error;
  }
}

/** Git takes a file as unchanged whichever line endings an editor saved it with, where it converts them. */
function withOurLineEndings(sides: Sides): Sides {
  const [ours, base] = [sides.ours, sides.base].map(lineEndingOf);
  if (!ours || !base || ours === base) return sides;
  const convert = (file: FileState | null): FileState | null =>
    file && lineEndingOf(file) === base
      ? { ...file, content: Buffer.from(file.content.toString("latin1").replaceAll(base, ours), "latin1") }
      : file;
  return { ...sides, base: convert(sides.base), theirs: convert(sides.theirs) };
}

/** Null unless it is text with one kind of ending throughout. */
function lineEndingOf(file: FileState | null): string | null {
  if (!file || file.isLink || file.content.includes(0)) return null;
  const endings = new Set(file.content.toString("latin1").match(/\r?\n/g));
  return endings.size === 1 ? [...endings].join() : null;
}
